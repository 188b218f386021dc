"""Given links, the phonetic prior, and the conventions that are learnt from links."""
