"""Dynamic programming over edit actions. Nothing in this package knows about networks.

The source has m symbols and the target has n. In state (i, j, q), the model attends to source
position i (0 is SOS and m+1 is EOS), has written j target symbols, and is in slot q. The slot
counts the actions already taken at position i, from 0. An arc is one action from one state. Arc
log-weights have the shape (m+2, n+1, slots, 5), with the last axis in the order of `Action`.
"""
