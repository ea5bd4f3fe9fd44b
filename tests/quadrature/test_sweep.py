"""Random models with awkward numbers, each against an oracle that shares no code with the grids.

A maker gives a model and its questions, each with the right answer or with None where there is none.
"""

from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

from bayes_core import solve
from bayes_core.errors import NoAnswerError


def size(rng, low, high):
    return float(f"{10 ** rng.uniform(low, high):.4g}")


def listed(values):
    return ", ".join(repr(float(each)) for each in values)


def finite(value):
    return float(value) if np.isfinite(value) else None


def read_from(law, name, given, rng, moments=2):
    far = float(f"{law.isf(10 ** rng.uniform(-12, -1)):.12g}")
    level = rng.choice([0.025, 0.3, 0.9])
    questions = {
        f"E({name} | {given})": finite(law.mean()) if moments >= 1 else None,
        f"SD({name} | {given})": finite(law.std()) if moments >= 2 else None,
    }
    if 1e-90 < abs(law.ppf(level)) < 1e90:
        questions[f"quantile({name} | {given}, {level})"] = law.ppf(level)
    if 1e-90 < abs(far) < 1e90 and far < law.support()[1] * (1 - 1e-7):
        questions[f"P({name} > {far!r} | {given})"] = law.sf(far)
    return questions


def coin(rng):
    a, b, n = size(rng, -2, 3), size(rng, -2, 3), int(size(rng, 0, 7))
    k = int(rng.choice([0, n, rng.integers(n + 1), min(n, 2)]))
    questions = read_from(stats.beta(a + k, b + n - k), "θ", "X", rng)
    if (evidence := stats.betabinom.pmf(k, n, a, b)) > 1e-250:
        questions["P(X)"] = evidence
    return f"θ ~ Beta({a}, {b})\nX ~ Binomial({n}, θ)\nX = {k}", questions


def counts(rng):
    shape, rate, exposure = size(rng, -2, 3), size(rng, -6, 6), size(rng, -6, 6)
    y = rng.poisson(size(rng, -1, 5), rng.integers(2, 8))
    law = stats.gamma(shape + y.sum(), scale=1 / (rate + exposure * len(y)))
    return f"λ ~ Gamma({shape}, {rate})\ny ~ Poisson({exposure} * λ)\ny = {listed(y)}", read_from(law, "λ", "y", rng)


def normal_sample(rng):
    n, scale = int(rng.choice([2, 3, 4, 5, 30, 500])), size(rng, -7, 6)
    y = scale * (rng.choice([-1, 1]) * size(rng, 0, 6) + rng.normal(size=n))
    mean = stats.t(n - 1, y.mean(), y.std(ddof=1) / n**0.5)
    variance = stats.invgamma((n - 1) / 2, scale=y.var() * n / 2)
    questions = read_from(mean, "μ", "y", rng, n - 2) | read_from(variance, "σ^2", "y", rng, (n - 2) // 2)
    return f"μ ~ Flat()\nσ in (0, ∞)\nP(σ) ∝ 1/σ\ny ~ Normal(μ, σ)\ny = {listed(y)}", questions


def regression(rng):
    n, scale = int(rng.choice([4, 5, 8, 40])), size(rng, -6, 6)
    x = rng.choice([0, 1990, 1e5]) + np.sort(rng.uniform(0, 30, n)).round(1)
    y = scale * (rng.normal() * (x - x[0]) + size(rng, -2, 1) * rng.normal(size=n))
    fit = stats.linregress(x, y)
    name, centre, error = [("a", fit.intercept, fit.intercept_stderr), ("b", fit.slope, fit.stderr)][rng.integers(2)]
    model = f"a ~ Flat()\nb ~ Flat()\nσ in (0, ∞)\nP(σ) ∝ 1/σ\nx = {listed(x)}\ny = {listed(y)}"
    questions = read_from(stats.t(n - 2, centre, error), name, "y", rng, n - 3)
    return f"{model}\ny[i] ~ Normal(a + b * x[i], σ) for i in 1..{n}", questions


def mesh(centres, widths, count):
    """Points that crowd around each centre, with Gauss–Legendre weights."""
    steps = np.sinh(np.linspace(-14, 14, count))
    edges = np.unique([centre + width * steps for centre, width in zip(centres, widths, strict=True)])
    nodes, weights = np.polynomial.legendre.leggauss(6)
    halves = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + halves * (nodes + 1)).ravel(), (halves * weights).ravel()


def by_mesh(name, points, weights, logs, cut):
    masses = weights * np.exp(logs - logs.max())
    masses /= masses.sum()
    mean = masses @ points
    questions = {f"E({name} | y)": mean, f"SD({name} | y)": (masses @ (points - mean) ** 2) ** 0.5}
    above = masses[points > cut].sum()
    return questions | ({f"P({name} > {float(cut)!r} | y)": above} if above > 1e-12 else {})


def outliers(rng):
    """Heavy tails on both sides, so that the prior and each datum can have a peak."""
    scale, df = size(rng, -4, 3), int(rng.choice([1, 1, 3]))
    y = scale * size(rng, 0, 4) * rng.normal(size=rng.integers(2, 9))
    centre, width = float(rng.normal() * y.std() * 5), scale * size(rng, -2, 3)
    points, weights = mesh([*y, centre], [*[scale] * len(y), width], 801)
    logs = stats.t.logpdf(y[:, None], df, points, scale).sum(axis=0) + stats.t.logpdf(points, 3, centre, width)
    model = f"μ ~ StudentT(3, {centre!r}, {width!r})\ny ~ StudentT({df}, μ, {scale})\ny = {listed(y)}"
    return model, by_mesh("μ", points, weights, logs, y[0])


def spike_and_slab(rng):
    spike, slab, place, y = size(rng, -7, -1), size(rng, 0, 4), round(rng.normal(), 3), round(3 * rng.normal(), 3)
    share = float(rng.choice([0.001, 0.5, 0.999]))
    points, weights = mesh([place, y], [spike, 1], 801)
    parts = [
        np.log(share) + stats.norm.logpdf(points, place, spike),
        np.log1p(-share) + stats.norm.logpdf(points, 0, slab),
    ]
    logs = np.logaddexp(*parts) + stats.laplace.logpdf(y, points)
    model = f"θ ~ {share} * Normal({place}, {spike}) + {1 - share:.3f} * Normal(0, {slab})\ny ~ Laplace(θ, 1)\ny = {y}"
    return model, by_mesh("θ", points, weights, logs, place)


def two_means(rng):
    """Either mean can take either cluster, and the priors favour one way."""
    gap, width = size(rng, 0, 2.5), size(rng, 1, 3)
    y = np.append(rng.normal(size=rng.integers(2, 5)), gap + rng.normal(size=rng.integers(2, 5))).round(2)
    points, weights = mesh([0, gap], [1, 1], 71)
    a, b = points[:, None], points
    logs = stats.norm.logpdf(a, 0, width) + stats.norm.logpdf(b, gap, width)
    for each in y:
        logs = logs + np.logaddexp(np.log(0.4) + stats.norm.logpdf(each, a), np.log(0.6) + stats.norm.logpdf(each, b))
    model = f"a ~ Normal(0, {width})\nb ~ Normal({gap}, {width})\ny ~ 0.4 * Normal(a, 1) + 0.6 * Normal(b, 1)"
    return f"{model}\ny = {listed(y)}", by_mesh("a", points, weights, special.logsumexp(logs, axis=1, b=weights), gap)


def two_lines(rng):
    """Half of the points lie on each of two lines, and heavy tails let either be the regression."""
    x, scale = np.arange(-3.0, 3), size(rng, -1.5, -0.3)
    lines = rng.normal(size=(2, 2)) * size(rng, 0, 1.3)
    y = (lines[rng.permutation([0, 0, 0, 1, 1, 1])] * np.c_[x**0, x]).sum(axis=1).round(2)
    steps = np.arange(-3, 3, 0.003)
    a = b = 8 * np.sinh(steps)
    logs = -(a[:, None] ** 2 + b**2) / 200
    for at, each in zip(x, y, strict=True):
        logs -= np.log1p(((each - a[:, None] - b * at) / (3 * scale)) ** 2)
    model = f"a ~ Normal(0, 10)\nb ~ Normal(0, 10)\nx = {listed(x)}\ny = {listed(y)}"
    law = f"y[i] ~ Cauchy(a + b * x[i], 3 * {scale}) for i in 1..6"
    return f"{model}\n{law}", by_mesh("a", a, np.cosh(steps), special.logsumexp(logs, axis=1, b=np.cosh(steps)), np.inf)


def schools(rng):
    """With flat priors, τ has moments only below the order J - 2."""
    groups, scale = int(rng.choice([3, 4, 5, 8, 30])), size(rng, -5, 5)
    errors = scale * 10 ** rng.uniform(-1, 1, groups)
    y = scale * size(rng, 0, 4) + np.hypot(errors, scale * size(rng, -2, 2)) * rng.normal(size=groups)
    τ = scale * np.exp(np.linspace(-30, 40, 7001))
    precisions = 1 / (errors[:, None] ** 2 + τ**2)
    μ = y @ precisions / precisions.sum(axis=0)
    logs = (np.log(precisions) - precisions * (y[:, None] - μ) ** 2).sum(axis=0) / 2 - np.log(
        precisions.sum(axis=0)
    ) / 2
    masses = special.softmax(logs + np.log(τ))
    pull = errors[0] ** 2 * precisions[0]
    first, spread = y[0] + pull * (μ - y[0]), np.sqrt(pull * τ**2 + pull**2 / precisions.sum(axis=0))
    questions = {
        "E(τ | y)": masses @ τ if groups > 3 else None,
        "E(θ1 | y)": masses @ first,
        f"P(θ1 > {float(y[0])!r} | y)": masses @ stats.norm.sf(y[0], first, spread),
    }
    model = f"μ ~ Flat()\nτ in (0, ∞)\nτ ~ Flat()\ns = {listed(errors)}\ny = {listed(y)}"
    plates = f"θ[j] ~ Normal(μ, τ) for j in 1..{groups}\ny[j] ~ Normal(θ[j], s[j]) for j in 1..{groups}"
    return f"{model}\n{plates}", questions


def two_rates(rng):
    """The ratio of two Gamma variables is a scaled Beta prime."""
    shapes, rates = [size(rng, -0.5, 4) for _ in "ab"], [size(rng, -4, 4) for _ in "ab"]
    law = stats.betaprime(shapes[0] + 1, shapes[1], scale=rates[1] / (rates[0] + 1))
    model = f"a ~ Gamma({shapes[0]}, {rates[0]})\nb ~ Gamma({shapes[1]}, {rates[1]})\ny ~ Poisson(a)\ny = 1"
    return model, read_from(law, "a / b", "y", rng)


def two_coins(rng):
    prior, trials = float(rng.choice([0.5, 1])), [int(size(rng, 0.5, 4)) for _ in "ab"]
    wins = [int(rng.choice([0, n, rng.binomial(n, 0.3), rng.binomial(n, 0.3)])) for n in trials]
    first, second = (stats.beta(prior + k, prior + n - k) for k, n in zip(wins, trials, strict=True))
    narrow, wide, sign = (first, second, 1) if first.std() < second.std() else (second, first, -1)

    def below(gap):
        tail = wide.sf if sign > 0 else wide.cdf
        return integrate.quad(lambda p: tail(narrow.ppf(p) - sign * gap), 0, 1, epsabs=1e-9, limit=200)[0]

    gap = round(first.mean() - second.mean() + wide.std() * rng.uniform(-0.5, 0.5), 8)
    lines = (
        f"θ{i} ~ Beta({prior}, {prior})\nX{i} ~ Binomial({trials[i - 1]}, θ{i})\nX{i} = {wins[i - 1]}" for i in (1, 2)
    )
    return "\n".join(lines), {
        f"P(θ1 - θ2 < {gap:.8f} | X1, X2)": below(gap),
        f"quantile(θ1 - θ2 | X1, X2, {below(gap):.12f})": gap,
    }


def window(rng):
    """Both ends of the support are unknown. With flat priors, the width is the data's range over a Beta variable."""
    n, scale = int(rng.integers(3, 30)), size(rng, -4, 4)
    y = scale * (size(rng, 0, 3) + rng.uniform(size=n))
    half, ratio = np.ptp(y) / 2, stats.beta(n - 2, 2)
    questions = {"E(w | y)": half * (n - 1) / (n - 3) if n > 3 else None, "median(w | y)": half / ratio.median()}
    model = f"μ ~ Flat()\nw in (0, ∞)\nw ~ Flat()\ny ~ Uniform(μ - w, μ + w)\ny = {listed(y)}"
    return model, questions | {"median(μ | y)": y.min() + half}


MAKERS = (
    coin,
    counts,
    normal_sample,
    regression,
    outliers,
    spike_and_slab,
    two_means,
    two_lines,
    schools,
    two_rates,
    two_coins,
    window,
)


def case(maker, seed):
    model, questions = maker(np.random.default_rng(seed))
    return f"{model}\nmethod: quadrature", questions


# The last has a tail that reaches millions of standard errors.
@pytest.mark.parametrize(("maker", "seed"), [*product(MAKERS, (0,)), (regression, 107)])
def test_answers_agree_with_an_oracle(maker, seed):
    model, questions = case(maker, seed)
    existing = {question: value for question, value in questions.items() if value is not None}
    found = [each.value for each in solve("\n".join([model, *existing]))]
    assert found == pytest.approx(list(existing.values()), rel=1e-5, abs=0)
    for question in (each for each in questions if each not in existing):
        with pytest.raises(NoAnswerError, match="does not exist"):
            solve(f"{model}\n{question}")
