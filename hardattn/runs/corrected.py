"""Read a corrections file for a model, and write what comes of teaching it."""

import warnings
from collections import defaultdict
from pathlib import Path

from hardattn.analysis.alignments import with_links, write_alignments
from hardattn.analysis.checks import require_edit_model
from hardattn.analysis.correspondences import tabulate
from hardattn.data.corrections import CorrectionsFile
from hardattn.dataset import RawDataset, concatenate, linked_rows, select_rows
from hardattn.errors import DataError
from hardattn.metrics import input_keys
from hardattn.runs.sweeps.export import export_table
from hardattn.transducer import Transducer

_ALIGNMENT_FILES = {
    "aligned": "aligned.tsv",
    "pharaoh": "pharaoh.txt",
    "phonetisaurus": "phonetisaurus.corpus",
}


def read_corrections(model: Transducer, path: str | Path) -> RawDataset:
    """Read the file in which the explorer keeps corrections.

    Args:
        model: The model to be taught, which says whether the rows need tags.
        path: The file. If it does not exist, or has only its header, there are no corrections.

    Returns:
        The rows with their links, for `fine_tune`.

    Raises:
        DataError: The model has no alignments, or the file is not one of aligned rows.
    """
    model = require_edit_model(model, "corrections")
    return CorrectionsFile(path, has_tags=bool(model.settings.use_features)).read()


def write_corrected(
    model: Transducer,
    data: RawDataset,
    corrections: RawDataset,
    folder: str | Path,
    *,
    overwrite: bool = False,
) -> dict[str, Path]:
    """Write a model, the corrected data with its alignments, and the table of correspondences.

    Args:
        model: The model that was taught the corrections.
        data: Its training rows. Those that the model cannot align are left out with a warning.
        corrections: Rows that replace their counterparts in `data`, or else are added to it.
        folder: Where to write. The model's name includes its run id, so it replaces no other.
        overwrite: Whether to replace files that the user has made or edited.

    Returns:
        The files, under the keys "model", "correspondences" and the names of the three formats.

    Raises:
        FileExistsError: A path holds a file of the user's, and `overwrite` is False.
    """
    folder = Path(folder).expanduser()
    files = {"model": folder / f"model-{model.checkpoint.run.id}.safetensors"}
    model.save(files["model"], overwrite=overwrite)
    rows = with_links(model, _corrected(*(model.prepare(d, "data") for d in (data, corrections))))
    aligned = select_rows(rows, list(linked_rows(rows)))
    if left_out := len(rows) - len(aligned):
        warnings.warn(
            f"The model cannot align {left_out:,} row(s), so they are left out.", stacklevel=2
        )
    for format, name in _ALIGNMENT_FILES.items():
        try:
            files[format] = write_alignments(
                None, aligned, folder / name, format=format, overwrite=overwrite
            )
        except DataError as error:
            warnings.warn(f"{name} was not written. {error}", stacklevel=2)
    table = tabulate(aligned).drop(columns="rows").set_index("source")
    path = folder / "correspondences.csv"
    return files | {"correspondences": export_table(table, path, decimals=4, overwrite=overwrite)}


def _corrected(data: RawDataset, corrections: RawDataset) -> RawDataset:
    """Put each correction in place of the row with its pair, or the only row with its input."""
    both = concatenate(data, corrections)
    targets = both.gold_targets
    keys, rows_of = input_keys(targets, both.sources, both.features), defaultdict(list)
    for row in range(len(data)):
        rows_of[keys[row]].append(row)
    order = list(range(len(data)))
    for new in range(len(data), len(both)):
        same_input = rows_of[keys[new]]
        replaced = [row for row in same_input if targets[row] == targets[new]]
        if not replaced and len(same_input) == 1 and order[same_input[0]] < len(data):
            replaced = same_input
        for row in replaced:
            order[row] = new
        order += [] if replaced else [new]
    return select_rows(both, order)
