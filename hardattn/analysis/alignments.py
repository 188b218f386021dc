"""Align a whole dataset, and write its alignments."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from hardattn.analysis.checks import require_edit_model
from hardattn.data.aligned import LINE_FORMATS, aligned_header
from hardattn.data.outputs import Output
from hardattn.dataset import RawDataset, linked_rows, place_of, select_rows, targets_of
from hardattn.errors import DataError
from hardattn.lattice.lattice import Lattice, lattice_of_policy
from hardattn.models.devices import using_threads
from hardattn.models.edit_network import as_edit_network
from hardattn.models.inputs import encode_rows
from hardattn.search.scoring import log_policies
from hardattn.settings.validation import checked
from hardattn.transducer import Transducer

_LIKELY = 0.05  # A target of this probability is usually among the model's five best answers.


def with_links(model: Transducer, data: RawDataset) -> RawDataset:
    """Return the rows in the model's symbols, each with its given links or else the model's."""
    rows, given = model.prepare(data, "data"), linked_rows(data)
    rest = select_rows(rows, [row for row in range(len(rows)) if row not in given])
    found = iter(model.links(rest.sources, rest.gold_targets, rest.features))
    return replace(rows, links=[given[r] if r in given else next(found) for r in range(len(rows))])


def each_lattice(model: Transducer, pairs: RawDataset) -> Iterator[tuple[int, Lattice]]:
    """Yield each row's index and lattice. Rows are computed in batches, shorter pairs first."""
    network = as_edit_network(model.network)
    data = model.spelling.read(pairs.sources, pairs.targets, pairs.features)
    with using_threads(model.settings.threads):
        for row, log_policy in log_policies(network, encode_rows(data, network.vocabularies)):
            yield row, lattice_of_policy(data.sources[row], data.gold_targets[row], log_policy)


def most_ambiguous(model: Transducer, pairs: RawDataset) -> int:
    """Return the row whose posterior over paths has the most entropy, preferring likely targets."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        merits = {
            row: (lattice.log_prob > np.log(_LIKELY), lattice.entropy)
            for row, lattice in each_lattice(require_edit_model(model, "choose_example"), pairs)
        }
    return max(merits, key=merits.__getitem__)


def with_prior(model: Transducer, lattice: Lattice) -> Lattice:
    """Return the lattice from which `links` reads, which includes any alignment prior."""
    [example] = model.encode_guided(RawDataset([lattice.source], [lattice.target]))
    if example.guidance is None:
        return lattice
    return replace(lattice, arcs=lattice.arcs + example.guidance[:, :, None])


def write_alignments(
    model: Transducer | None,
    data: RawDataset,
    path: str | os.PathLike[str],
    *,
    format: str = "aligned",
    overwrite: bool = False,
) -> Path:
    """Write the alignment of each row: its given links if it has any, and otherwise the model's.

    Args:
        model: A trained model, or None if every row has given links.
        data: The pairs to write.
        path: The file to write. It may replace earlier alignments that nobody has edited.
        format: "aligned" for the rows that `read_dataset(path, layout="aligned")` reads back,
            "pharaoh" for links such as `0-0 2-1`, or "phonetisaurus" for its aligned corpus.
        overwrite: Whether to replace any other file, except the one that `data` was read from.

    Returns:
        The file that was written. It has a line for each row, in the order of `data`.

    Raises:
        DataError: A row has no alignment, or the format is unknown or cannot hold a symbol.
        FileExistsError: The path holds a file of the user's.
    """
    checked("format", format, Literal["aligned", "pharaoh", "phonetisaurus"], DataError)
    targets_of(data, "data")
    if model is not None:
        data = with_links(require_edit_model(model, "write_alignments"), data)
    given = linked_rows(data)
    if missing := [row for row in range(len(data)) if row not in given]:
        cause = "the model cannot write their targets" if model else "no model was given"
        raise DataError(
            f"{len(missing):,} row(s) have no alignment because {cause}, first "
            f"{place_of(data, missing[0])}. Give links for those rows, or leave them out."
        )
    lines = [aligned_header(data.features is not None)] if format == "aligned" else []
    lines += [LINE_FORMATS[format](data, row, links) for row, links in given.items()]
    inputs = [data.origin.path] if data.origin and data.origin.path else []
    output = Output(Path(path).expanduser(), "alignments", overwrite, inputs)
    return output.write("".join(f"{line}\n" for line in lines).encode())
