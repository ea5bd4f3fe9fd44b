"""Catalogues of sentences. Each language has a folder, with a file for each topic."""
