"""Dropout on the LSTMs' recurrent weights (Merity et al. 2018), outside their fused kernels."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from hardattn.models.encoders import dropped_out


@contextmanager
def dropping_recurrent_weights(network: nn.Module, rate: float) -> Iterator[None]:
    """Drop recurrent weights during a forward and backward pass, and then restore them."""
    lstms = [module for module in network.modules() if isinstance(module, nn.LSTM)] if rate else []
    weights = [lstm.get_parameter("weight_hh_l0") for lstm in lstms]
    originals = [weight.detach().clone() for weight in weights]
    masks = [dropped_out(torch.ones_like(weight), rate) for weight in weights]
    try:
        for weight, mask in zip(weights, masks, strict=True):
            weight.data.mul_(mask)
        yield
    finally:
        for weight, original, mask in zip(weights, originals, masks, strict=True):
            weight.data.copy_(original)
            if weight.grad is not None:
                weight.grad.mul_(mask)
