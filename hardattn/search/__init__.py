"""Use a trained network to decode new sources and to score given pairs."""
