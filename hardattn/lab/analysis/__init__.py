"""What a model gets wrong, and what the data may have got wrong."""
