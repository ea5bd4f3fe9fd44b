"""Words the questions on a discrete network. Importing it registers each kind of step."""

from mkdocs_bayes.explain.network import answers, bayes, elimination, likeliest, marginals, opening, summaries, totals

__all__ = ["answers", "bayes", "elimination", "likeliest", "marginals", "opening", "summaries", "totals"]
