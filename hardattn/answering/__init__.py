"""The way from a user's text to a network, and from its search back to an answer."""
