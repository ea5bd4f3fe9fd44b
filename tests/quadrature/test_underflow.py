"""A number that a float rounds to 0 or 1 keeps its digits, in a Bayes table and on a grid."""

import decimal
import math
import random

import numpy as np
import pytest
from scipy import integrate, special, stats

from bayes_core import solve
from bayes_core.model.expressions import Binary, Call, Name, Negate, number
from bayes_core.model.log_evaluation import log_and_complement, signed_log
from support import refusal

X, ONE = Name("x"), number(1)
LOGISTICS = ["logistic(@)", "1/(1 + exp(-@))", "exp(@)/(1 + exp(@))", "1 - 1/(exp(@) + 1)", "(1 + exp(-@))^(-1)"]


def value(text):
    return solve(text.replace("; ", "\n"))[-1].value


def mean(log_density, low, high):
    points = np.linspace(low, high, 400_001)
    weights = special.softmax(log_density(points))
    return pytest.approx(integrate.simpson(points * weights) / integrate.simpson(weights), rel=2e-6)


def table_mean(values, logs):
    return pytest.approx(values @ special.softmax(logs), rel=1e-9)


def in_decimals(node, x):
    match node:
        case Name():
            return decimal.Decimal(x)
        case Negate(operand):
            return -in_decimals(operand, x)
        case Call(_, argument):
            return in_decimals(argument, x).exp()
        case Binary(sign, left, right):
            a, b = in_decimals(left, x), in_decimals(right, x)
            return (
                a + b
                if sign == "+"
                else a - b
                if sign == "-"
                else a * b
                if sign == "*"
                else a / b
                if sign == "/"
                else a**b
            )
    return decimal.Decimal(node.value.numerator) / node.value.denominator


def random_probability(rng, depth):
    if depth == 0:
        power = Call("exp", Binary("*", number(rng.choice([-3, -1, 2])), X))
        small = Call("exp", Negate(Binary("^", X, number(2))))
        return rng.choice(
            [Binary("/", ONE, Binary("+", ONE, power)), Binary("/", power, Binary("+", power, ONE)), small]
        )
    a, b = random_probability(rng, depth - 1), random_probability(rng, depth - 1)
    halved = Binary("/", Binary("+", a, b), number(2))
    return rng.choice(
        [Binary("-", ONE, a), Binary("*", a, b), Binary("^", a, number(3)), halved, Call("exp", Negate(a))]
    )


@pytest.mark.parametrize("seed", range(25))
def test_a_probability_and_its_complement_agree_with_long_decimals(seed):
    formula, points = random_probability(random.Random(seed), 2), [-14.0, -0.3, 1e-30, 1e-7, 2.0, 15.0]
    with decimal.localcontext(prec=950) as context:
        exact = [in_decimals(formula, x) for x in points]
        exact = exact, [1 - p for p in exact]
        context.prec = 30
        logs, complements = ([float((+p).ln()) for p in side] for side in exact)
    scope = {"x": np.array(points)}
    assert signed_log(formula, scope).log == pytest.approx(logs, abs=1e-8)
    assert np.array(log_and_complement(formula, scope)) == pytest.approx(np.array([logs, complements]), abs=1e-8)


@pytest.mark.parametrize("formula", LOGISTICS)
@pytest.mark.parametrize("far", [40, 900])
def test_a_logistic_is_the_same_however_it_is_written(formula, far):
    def log_likelihood(b):
        return 2000 * special.log_expit(b) + special.log_expit(-far * b)

    data = f"x = 1, -1, {far}; n = 1000, 1000, 1; y = 1000, 0, 0"
    data += f"; y[i] ~ Binomial(n[i], {formula.replace('@', '(b * x[i])')}) for i in 1..3; E(b | y)"
    assert value(f"b ~ Normal(0, 10); {data}") == mean(lambda b: log_likelihood(b) - b**2 / 200, -1, 8)
    whole = np.arange(7.0)
    assert value(f"b ~ DiscreteUniform(0, 6); {data}") == table_mean(whole, log_likelihood(whole))


@pytest.mark.parametrize(
    ("law", "log_likelihood"),
    [
        ("y ~ Bernoulli(1 - exp(-k)); y = 0", lambda k: -k),
        ("y ~ Bernoulli(1 - exp(-exp(-k))); y = 1", lambda k: -k),
        ("y ~ Bernoulli(0.25 + 0.75 * logistic(k)); y = 0", lambda k: -k),
        ("y ~ Bernoulli(1 - 0.1^k); y = 0", lambda k: -k * math.log(10)),
        ("y ~ Geometric(1 - exp(-k)); y = 3", lambda k: -2 * k),
        ("y ~ NegativeBinomial(2, exp(-k)); y = 3", lambda k: -2 * k),
        ("y ~ Gamma(exp(-k), 1); y = 2", lambda k: -k),
        ("y ~ Poisson(exp(-k)); y = 2", lambda k: -2 * k),
        ("y ~ Exponential(exp(-k)); y = 2", lambda k: -k),
        ("y ~ Categorical(exp(-k), 1 - exp(-k)); y = 1", lambda k: -k),
    ],
)
def test_an_argument_that_underflows(law, log_likelihood):
    whole = np.arange(800.0, 1001)
    prior = "P(k) ∝ exp(-(k - 900)^2 / 18)"
    expected = table_mean(whole, log_likelihood(whole) - (whole - 900) ** 2 / 18)
    assert value(f"k in 800..1000; {prior}; {law}; method: table; E(k | y)") == expected
    assert value(f"k in (800, 1000); {prior}; {law}; E(k | y)") == expected


def test_a_discrete_kernel_underflows_where_the_data_are():
    whole = np.arange(201.0)
    expected = table_mean(whole, -((whole - 50) ** 2) / 2 + stats.norm.logpdf(120, whole, 0.5))
    assert value("k in 0..200; P(k) ∝ exp(-(k-50)^2/2); x ~ Normal(k, 0.5); x = 120; E(k | x)") == expected


def test_a_sum_of_kernels_has_both_modes():
    assert value("P(θ) ∝ exp(-θ^2/2) + 3 * exp(-(θ-40)^2/2); E(θ)") == pytest.approx(30)
    assert value("P(θ) ∝ exp(-θ^2/2) + exp(-(θ-4)^2/2); y ~ Normal(θ, 1); y = 200; E(θ | y)") == pytest.approx(102)


@pytest.mark.parametrize(("centre", "sd", "other_sd"), [(40, 1, 1), (5000, 1, 1), (500, 0.1, 1), (37, 0.01, 100)])
def test_each_summand_of_a_kernel_is_found(centre, sd, other_sd):
    kernel = f"exp(-(θ/{other_sd})^2/2) / {other_sd} + exp(-((θ-{centre})/{sd})^2/2) / {sd}"
    assert value(f"P(θ) ∝ ({kernel}) / 2; E(θ)") == pytest.approx(centre / 2)


def test_each_summand_of_a_joint_kernel_is_found():
    kernel = "exp(-a^2/2 - b^2/2) + 100 * exp(-50 * (a - 70)^2 - 50 * (b + 30)^2)"
    assert value(f"P(a, b) ∝ {kernel}; E(b)") == pytest.approx(-15)


@pytest.mark.parametrize("method", ["table", "elimination"])
def test_a_discrete_kernel_keeps_its_far_tail(method):
    model = "k in 0..200; P(k) ∝ exp(-(k-50)^2/2); y ~ Bernoulli(k > 110)"
    assert float(value(f"{model}; method: {method}; P(k = 111 | y = 1)")) == pytest.approx(1)


@pytest.mark.parametrize("formula", LOGISTICS)
@pytest.mark.parametrize("log_odds", [30, 40, 700])
def test_a_table_from_a_logistic_keeps_the_complement(formula, log_odds):
    law = f"Binomial(2, {formula.replace('@', f'({log_odds} + A)')})"
    found = value(f"P(A) = 0.5; y ~ {law}; method: elimination; P(A | y = 0)")
    assert float(found) == pytest.approx(special.expit(-2), rel=1e-9)


def test_the_mass_that_a_truncation_keeps():
    def log_likelihood(μ):
        return stats.norm.logpdf(0.05, μ) - special.log_ndtr(μ)

    data, whole = "y in (0, ∞); y ~ Normal(μ, 1); y = 0.05; E(μ | y)", np.arange(-100.0, 101)
    assert value(f"μ ~ Uniform(-100, 100); {data}") == mean(log_likelihood, -100, 100)
    assert value(f"μ ~ DiscreteUniform(-100, 100); {data}") == table_mean(whole, log_likelihood(whole))


def test_a_wall_that_rounding_made_is_refused():
    error = refusal("k ~ Normal(750, 3)\ny ~ Weibull(exp(-k), 1)\ny = 2\nE(k | y)")
    assert "floating point" in error.cause


@pytest.mark.parametrize(
    "text",
    [
        "θ ~ Beta(0.01, 0.01); X ~ Binomial(5, θ); X = 5; E(log(1 - θ) | X)",
        "θ ~ LogNormal(0, 20); y ~ Bernoulli(θ / (1 + θ)); y = 1; E(θ | y)",
        "μ ~ Cauchy(0, 1); y ~ Normal(μ, 1); y = 1; E((exp(μ) - 1) / μ | y)",
        "P(θ) ∝ θ^2 * exp(-abs(θ - 1)); E(1 / θ)",
        "θ in (0, 1); P(θ) ∝ θ^(-0.9999) * exp(θ); median(θ)",
    ],
)
def test_what_exists_is_not_said_not_to(text):
    assert "cannot be computed" in refusal(text.replace("; ", "\n")).cause
