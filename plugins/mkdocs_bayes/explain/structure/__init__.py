"""Words the questions about a graph. Importing a module registers its steps."""

from mkdocs_bayes.explain.structure import adjustment, product, separation

__all__ = ["adjustment", "product", "separation"]
