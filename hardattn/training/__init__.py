"""Training: prepare the data, resolve the settings, train a list of stages, and save."""
