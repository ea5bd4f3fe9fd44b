"""From a posterior to an answer: Bayes tables, statistics, events, comparisons and their plots."""

from mkdocs_bayes.explain.beliefs import comparisons, events, framing, groups, portraits, statistics, table

__all__ = ["comparisons", "events", "framing", "groups", "portraits", "statistics", "table"]
