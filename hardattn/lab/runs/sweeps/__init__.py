"""`hardattn sweep`: a grid of papermill runs on Dask, and the table of their scores."""
