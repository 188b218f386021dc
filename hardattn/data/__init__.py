"""Reading, splitting and fetching data."""
