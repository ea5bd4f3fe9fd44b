"""A document as LaTeX, for handouts and exams."""
