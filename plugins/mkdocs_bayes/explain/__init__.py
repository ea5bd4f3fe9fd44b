"""Turns steps into a document that has no language yet."""
