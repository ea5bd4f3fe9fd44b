"""Turns a document into HTML, SVG or LaTeX."""
