"""How text is cut into symbols and tags, and what training shows about its case and marks."""
