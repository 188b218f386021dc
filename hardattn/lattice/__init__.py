"""Dynamic programming over edit actions. Nothing here knows of networks.

State (i, j, q) attends to source position i (0 is SOS, m+1 is EOS), has written j target
symbols and is in slot q. Slots count from 0 in code. Arc log-weights have the shape
(m+2, n+1, slots, 5), with the last axis in the order of `Action`.
"""
