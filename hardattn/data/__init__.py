"""Read users' files and corpora, and write predictions.

`formats` opens any input as a `Table` of text. `long` or `wide` finds its sources, targets and
tags, and `reading` splits them into symbols.
"""
