"""Using a trained network: decoding new sources and scoring given pairs."""
