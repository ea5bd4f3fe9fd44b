"""What is remembered from one block must not change the numbers of the next."""

from fractions import Fraction

from bayes_core.distributions.family import build
from bayes_core.inference.summaries import SummaryStatistics


def test_a_remembered_prior_is_not_taken_for_an_equal_one_in_floats():
    level = Fraction(1, 2)
    for kind in (Fraction, float, Fraction):
        prior = build("Uniform", {"low": kind(0), "high": kind(1)})
        mean = SummaryStatistics.of_prior(prior, level).mean
        assert (type(prior.high), type(mean), mean) == (kind, kind, 0.5)
