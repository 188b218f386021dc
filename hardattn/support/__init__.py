"""Limits, checks of arguments, threads and processes, which every part may use."""
