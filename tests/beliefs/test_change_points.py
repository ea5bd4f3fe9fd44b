"""Long tables of change points, against sums that are written out here."""

import numpy as np
import pytest
from scipy import special, stats

from bayes_core import solve
from support import refusal

SIZE = 240
PLACES = np.arange(1, SIZE + 1)


def answers(y, model, *questions):
    text = f"y = {', '.join(map(str, y))}\nτ ~ DiscreteUniform(1, {SIZE})\n{model} for i in 1..{SIZE}\n"
    return [each.value for each in solve(text + "\n".join(questions))]


def test_successes_before_and_after():
    y = np.random.default_rng(1).binomial(5, np.where(PLACES <= 90, 0.4, 0.47))
    model = "p ~ Beta(2, 3)\nq ~ Beta(1, 1)\ny[i] ~ Binomial(5, p * (i <= τ) + q * (i > τ))"
    before, after = np.cumsum(y), y.sum() - np.cumsum(y)
    p, q = stats.beta(2 + before, 3 + 5 * PLACES - before), stats.beta(1 + after, 1 + 5 * (SIZE - PLACES) - after)
    logs = special.betaln(*p.args) - special.betaln(2, 3) + special.betaln(*q.args) + np.log(special.comb(5, y)).sum()
    weights, points = special.softmax(logs), np.linspace(0, 1, 4001)[:, None]
    found = answers(y, model, "P(τ = 200 | y)", "E(p | y)", "P(q > p | y)", "median(q | y)")
    greater = np.trapezoid(q.pdf(points) * p.cdf(points), points, axis=0)
    assert found[:3] == pytest.approx([weights[199], weights @ p.mean(), weights @ greater], rel=1e-6)
    assert weights @ q.cdf(found[3]) == pytest.approx(0.5)


def test_normal_means_far_from_their_prior():
    y = np.random.default_rng(2).normal(np.where(PLACES <= 60, 100_000, 100_001), 2).round(2)
    model = "a ~ Normal(0, 100000)\nb ~ Normal(0, 100000)\ny[i] ~ Normal(a * (i <= τ) + b * (i > τ), 2)"

    def log_evidence(values):
        if not (count := len(values)):
            return 0
        within = stats.norm.logpdf(values, values.mean(), 2).sum() - stats.norm.logpdf(0, 0, 2 / count**0.5)
        return within + stats.norm.logpdf(values.mean(), 0, (1e10 + 4 / count) ** 0.5)

    logs = np.array([log_evidence(y[:at]) + log_evidence(y[at:]) for at in PLACES])
    assert answers(y, model, "E(τ | y)") == pytest.approx([special.softmax(logs) @ PLACES], rel=1e-8)
    sums, counts = (np.cumsum(y), np.append(np.cumsum(y[:0:-1])[::-1], 0)), (PLACES, SIZE - PLACES)
    (a, b), spreads = (np.divide(sums, np.add(counts, 4e-10)), 4 / np.add(counts, 4e-10))
    weights, shift = special.softmax(logs), stats.norm(2 * b - a + 1, np.sqrt(spreads[0] + 4 * spreads[1]))
    mean, median = answers(y, model, "E(2 * b - a + 1 | y)", "median(2 * b - a + 1 | y)")
    assert (mean, 0.5) == pytest.approx((weights @ shift.mean(), weights @ shift.cdf(median)))
    assert answers(y, model, "P(y)") == pytest.approx([np.exp(logs).mean()], rel=1e-7, abs=0)


def test_two_segments_share_a_rate_and_one_has_a_known_rate():
    y = np.random.default_rng(3).poisson(np.where((PLACES > 50) & (PLACES <= 70), 4, 3))
    model = "a ~ Gamma(2, 1)\ny[i] ~ Poisson(a * (i <= τ) + 4 * (i > τ) * (i <= τ + 20) + a * (i > τ + 20))"
    inside = (PLACES[:, None] < PLACES) & (PLACES[:, None] + 20 >= PLACES)
    shape, rate = 2 + ~inside @ y, 1 + (~inside).sum(axis=1)
    weights = special.softmax(special.gammaln(shape) - shape * np.log(rate) + inside @ (y * np.log(4) - 4))
    assert answers(y, model, "E(τ | y)", "E(a | y)") == pytest.approx([weights @ PLACES, weights @ (shape / rate)])


def test_a_difference_has_too_many_numerical_parts_for_an_interval():
    model = (
        "τ ~ DiscreteUniform(1, 200)\na, b ~ Gamma(1, 1)\ny[i] ~ Poisson(a * (i <= τ) + b * (i > τ)) for i in 1..200"
    )
    assert "200" in refusal(f"y = {', '.join('1234' * 50)}\n{model}\nCI(a - b | y)").cause
