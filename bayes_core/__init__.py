"""Solves problems in Bayesian inference, and keeps the steps."""
