"""A Normal chain too long to write out, against its banded precision matrix."""

import numpy as np
import pytest
from scipy import linalg, stats

from bayes_core import solve
from support import page, refusal

SIZE = 3000
DATA = np.random.default_rng(0).normal(3, 2, SIZE).round(2)
MODEL = f"""z = {", ".join(map(str, DATA))}
x[0] ~ Normal(1, 2)
x[t] ~ Normal(0.9 * x[t-1] + 0.2, 0.5) for t in 1..{SIZE}
z[t] ~ Normal(2 * x[t] - 1, var=3) for t in 1..{SIZE}
"""


def posterior(seen, last):
    """Of x0 to x[last] given the first so many values: the means, and a function for one variance."""
    is_seen = (np.arange(last + 1) > 0) & (np.arange(last + 1) <= seen)
    diagonal = np.r_[1 / 4, np.full(last, 4.0)] + np.r_[np.full(last, 0.81 * 4), 0] + is_seen * 4 / 3
    shift = np.r_[1 / 4, np.full(last, 0.8)] - np.r_[np.full(last, 0.72), 0]
    shift[is_seen] += (DATA[:seen] + 1) * 2 / 3
    bands = np.array([np.full(last + 1, -3.6), diagonal])
    return linalg.solveh_banded(bands, shift), lambda k: linalg.solveh_banded(bands, np.arange(last + 1) == k)[k]


def values(*questions):
    return [each.value for each in solve(MODEL + "\n".join(questions))]


def test_one_state_is_smoothed_filtered_and_predicted():
    (means, variance), (early, spread) = posterior(SIZE, SIZE), posterior(700, 703)
    found = values("E(x[5] | z)", f"Var(x[{SIZE}] | z)", "E(x[703] | z[1:700])", "P(x[703] > 2 | z[1:700])")
    assert found == pytest.approx(
        [means[5], variance(SIZE), early[703], stats.norm.sf(2, early[703], spread(703) ** 0.5)]
    )


def test_every_state_comes_from_one_pass():
    loop = f"for t in 2..{SIZE}"
    smoothed, filtered, ahead = values(f"E(x[t] | z) {loop}", f"E(x[t] | z[1:t]) {loop}", f"SD(x[t] | z[1:t-1]) {loop}")
    assert smoothed == pytest.approx(posterior(SIZE, SIZE)[0][2:])
    for step in (2, 3, 1234, SIZE):
        assert filtered[step - 2] == pytest.approx(posterior(step, step)[0][step])
        assert ahead[step - 2] == pytest.approx(posterior(step - 1, step)[1](step) ** 0.5)


def test_the_density_of_the_data_is_that_of_the_chain_written_out():
    (long,) = values("P(z[1:40])")
    laws = MODEL.partition("\n")[2].replace(str(SIZE), "40")
    (short,) = solve(f"z = {', '.join(map(str, DATA[:40]))}\n{laws}P(z)")
    assert long == pytest.approx(short.value, abs=0, rel=1e-9)


def test_the_page_shows_the_filter():
    assert "Kalman" in page(MODEL + "P(x[5] | z)\nCI(x[9] | z)\nP(x[9] > 2 | z)\nP(z)\nP(x[t] | z) for t in 1..300")


@pytest.mark.parametrize(
    "text",
    [MODEL + "E(x[5] - x[4] | z)", MODEL.replace("0.9 * x[t-1]", "x[t-1]^2") + "E(x[5] | z)", MODEL + "MAP(x | z)"],
    ids=["two states", "not linear", "MAP"],
)
def test_what_one_pass_does_not_give_is_past_the_limit(text):
    assert "5,000" in refusal(text).cause


def test_a_negative_spread_is_refused():
    assert "-0.5" in refusal(MODEL.replace(", 0.5)", ", -0.5)") + "E(x[5] | z)").cause.replace("−", "-")
