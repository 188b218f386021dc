"""Open a project with its current model, which has learnt the file and the corrections."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from hardattn.analysis.checks import require_edit_model
from hardattn.analysis.live_project import LiveProject
from hardattn.data.corrections import CorrectionsFile
from hardattn.data.versions import claim_folder
from hardattn.dataset import RawDataset, select_rows
from hardattn.metrics import Metrics
from hardattn.runs.predictions import load_model
from hardattn.runs.project import Project
from hardattn.runs.results import train_or_reuse
from hardattn.storage.checkpoint import digest
from hardattn.transducer import Transducer


def open_project(
    data: Project,
    settings: dict[str, Any],
    *,
    output_dir: str | Path,
    full_training: bool = False,
    model_file: str | Path = "",
) -> LiveProject:
    """Return the project with its current model, and train only what is not saved yet.

    The first model learns all the forms of a sheet, or the training rows of other data. The
    current model is that one, once it has learnt the corrections.

    Args:
        data, settings, output_dir, full_training: As for `train_or_reuse`.
        model_file: A saved model to take for the first model.

    Returns:
        The project, with `.model`, `.model_file`, `.first`, `.rows` and `.relearn()`.

    Raises:
        DataError: The corrections cannot be read or learnt, or `model_file` holds an ensemble.
    """
    own = data.uncorrected
    whole = own.whole
    if own.is_sheet and not model_file:
        own, settings = _with_nothing_held_out(own, settings)
    if model_file:
        first = require_edit_model(load_model(model_file), "corrections")
    else:
        first, model_file = train_or_reuse(
            own, settings, output_dir=output_dir, full_training=full_training
        )
    claim_folder(data.folder, whole)
    assert data.corrections_file is not None
    project = LiveProject(
        first,
        whole,
        CorrectionsFile(data.corrections_file, has_tags=bool(first.settings.use_features)),
        replay=own.train,
        dev=data.dev if own.dev else None,
        first_file=Path(model_file).expanduser(),
        taught_folder=data.folder / "taught",
    )
    project.relearn()
    return project


def open_model(
    model_file: str | Path, *, output_dir: str | Path, corrections_file: str | Path | None = None
) -> LiveProject:
    """Return the project of a saved model or ensemble whose training data is not at hand.

    Args:
        model_file: The first model.
        output_dir: The output folder, which holds the corrections and the models that learn them.
        corrections_file: A file of corrections, in place of the model's own.

    Returns:
        The project, as for `open_project`. Its only rows are the corrections.
    """
    first, path = load_model(model_file), Path(model_file).expanduser()
    # Many models are named model.safetensors, and they must not share their corrections.
    name = f"{path.stem}-{digest(str(path.resolve()))[:6]}"
    folder = Path(output_dir, "corrected", name).expanduser()
    kept = CorrectionsFile(
        corrections_file or folder / "corrections.tsv", has_tags=bool(first.spelling.tags)
    )
    no_rows = RawDataset([], [], [])
    project = LiveProject(first, no_rows, kept, first_file=path, taught_folder=folder / "taught")
    project.relearn()
    return project


def _with_nothing_held_out(
    data: Project, settings: dict[str, Any]
) -> tuple[Project, dict[str, Any]]:
    """Return the project and the settings for a model that learns all the rows of the file."""
    if len(data.whole) == len(data.train):
        return data, settings
    none = select_rows(data.dev, [])
    return replace(data, train=data.whole, dev=none, held_out=()), settings | {"patience": None}


def estimate_accuracy(
    data: Project, settings: dict[str, Any], *, output_dir: str | Path, full_training: bool = False
) -> Metrics | None:
    """Train a model without the held-out lemmas of a file, and print its scores on those.

    Args:
        data, settings, output_dir, full_training: As for `train_or_reuse`.

    Returns:
        The scores, or None if the file is too small for any lemma to be held out.
    """
    data = data.uncorrected  # Users check the hardest cells first, so those are no fair sample.
    if not (held_out := data.test or data.dev):
        print(f"{data.name} has too few lemmas to estimate the accuracy.")
        return None
    if len(data.whole) > len(data.train):  # The user's save_path is for the model of all forms.
        settings = {key: value for key, value in settings.items() if key != "save_path"}
    trial, _ = train_or_reuse(data, settings, output_dir=output_dir, full_training=full_training)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        estimate = trial.metrics_on(held_out)
    print(f"{data.name}, estimate from lemmas that a first model never saw: {estimate}")
    return estimate


def train_to_fill(
    data: Project, settings: dict[str, Any], *, output_dir: str | Path, full_training: bool = False
) -> tuple[Transducer, Path, Metrics | None]:
    """Call `estimate_accuracy`, and then train on all the forms and corrections of a sheet.

    Args:
        data, settings, output_dir, full_training: As for `train_or_reuse`.

    Returns:
        The project's current model, its file, and the estimate.
    """
    run: dict[str, Any] = {"output_dir": output_dir, "full_training": full_training}
    estimate, count = estimate_accuracy(data, settings, **run), len(data.whole)
    print(f"The model that fills the gaps learns from all {count:,} forms of {data.name}.")
    project = open_project(*_with_nothing_held_out(data.uncorrected, settings), **run)
    assert isinstance(project.model, Transducer)
    assert project.model_file is not None
    return project.model, project.model_file, estimate
