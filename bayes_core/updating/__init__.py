"""A prior plus data: closed forms, Bayes tables and quadrature."""
