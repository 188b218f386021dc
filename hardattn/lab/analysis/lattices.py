"""The lattices of many pairs, computed in batches."""

from collections.abc import Iterator

import numpy as np
import torch

from hardattn.dataset import RawDataset
from hardattn.lab.analysis.checks import quietly
from hardattn.lattice.lattice import Lattice
from hardattn.lattice.likelihood import to_kernel
from hardattn.transducer import Transducer


def each_lattice(model: Transducer, pairs: RawDataset) -> Iterator[tuple[int, Lattice]]:
    """Each row's number and what `model.lattice` gives for it, in the order of the batches."""
    with quietly():
        data, [(_, examples)] = model._encode(pairs.sources, pairs.targets, pairs.features)
    network, targets = model._edit_network, data.targets or []
    for rows, batch in network.batches(examples):
        with torch.no_grad():
            cells = to_kernel(network.log_policy(batch))  # (cells, slots, 5)
        ends = batch.shapes.prod(axis=1).cumsum()
        for row, own, shape in zip(rows, np.split(cells, ends[:-1]), batch.shapes, strict=True):
            # The batch has slots for its longest target; n+1 of them are all that this one has.
            log_policy = own.reshape(*shape, *own.shape[1:])[:, :, : shape[1]].copy()
            yield row, Lattice._from_log_policy(data.sources[row], targets[row], log_policy)
