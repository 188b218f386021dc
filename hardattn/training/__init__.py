"""Fitting a network, watching it learn, and keeping the result."""
