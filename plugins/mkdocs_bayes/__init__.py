"""Renders `bayes` blocks as derivations."""
