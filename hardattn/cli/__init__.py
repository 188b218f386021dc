"""The commands that train a model, and that apply one to a file or a pipe."""
