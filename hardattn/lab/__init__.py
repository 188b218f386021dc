"""The workbench around the library: analysis, views, notebook runs and the course."""
