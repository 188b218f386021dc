"""Read a corrections file for a model, and write what comes of teaching it."""

from pathlib import Path

from hardattn.analysis.alignments import with_links, write_alignments
from hardattn.analysis.checks import require_edit_model
from hardattn.analysis.correspondences import tabulate
from hardattn.data.corrections import CorrectionsFile, corrected
from hardattn.dataset import RawDataset, linked_rows, select_rows
from hardattn.errors import DataError, warn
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
    kept = CorrectionsFile(path, has_tags=bool(model.settings.use_features)).read()
    return select_rows(kept, [row for row, target in enumerate(kept.gold_targets) if target])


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
        data: The rows to write. Those that the model cannot align are left out with a warning.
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
    rows = with_links(model, corrected(*(model.prepare(d, "data") for d in (data, corrections))))
    aligned = select_rows(rows, list(linked_rows(rows)))
    if left_out := len(rows) - len(aligned):
        warn(f"The model cannot align {left_out:,} row(s), so they are left out.")
    for format, name in _ALIGNMENT_FILES.items():
        try:
            files[format] = write_alignments(
                None, aligned, folder / name, format=format, overwrite=overwrite
            )
        except DataError as error:
            warn(f"{name} was not written. {error}")
    table = tabulate(aligned).drop(columns="rows").set_index("source")
    path = folder / "correspondences.csv"
    return files | {"correspondences": export_table(table, path, decimals=4, overwrite=overwrite)}
