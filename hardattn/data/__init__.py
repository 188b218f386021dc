"""Read users' files and corpora, and write predictions.

`formats` opens any input as a `Table` of text. `headings` finds its header, `roles` decides what
each column holds, and `reading` splits the cells into symbols.
"""
