"""Teach a trained model a few more rows, and rehearse what it knew so that it does not forget."""
