"""The steps of the notebooks, and running them. `hardattn.runs` lists the public ones."""
