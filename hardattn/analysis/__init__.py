"""Find a model's errors, and likely errors in the data."""
