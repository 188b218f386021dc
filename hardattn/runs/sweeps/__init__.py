"""`hardattn sweep` trains a grid of models on Dask, and writes a table of their scores."""
