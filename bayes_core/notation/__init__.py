"""Reads the text of a block into a model and its questions."""
