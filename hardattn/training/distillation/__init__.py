"""Sequence-level knowledge distillation (Kim and Rush 2016) on synthetic sources.

Models with different seeds make different errors, so their ensemble beats each of them. A model
can learn most of that gain by training on the ensemble's answers to new sources.
"""
