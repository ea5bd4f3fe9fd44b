"""Renders `bayes` blocks as derivations."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mkdocs_bayes.extension import BayesExtension


def makeExtension(**options: object) -> BayesExtension:
    """Python-Markdown calls this for `markdown_extensions: [mkdocs_bayes]`."""
    from mkdocs_bayes.extension import BayesExtension

    return BayesExtension(**options)
