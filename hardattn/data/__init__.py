"""Read users' files and corpora, and write predictions.

`formats` opens any input as a `Table` of text. `schema` finds its header, the roles of its columns
and its rows of data, and `reader` makes a `Reading` of those, which `checks` looks over.
"""
