"""The model file with its migrations, and writing that no crash can spoil."""
