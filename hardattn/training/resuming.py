"""Keep a run in its files, so that neither an interrupt nor a crash loses the work."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hardattn.errors import ModelError, warn
from hardattn.storage.checkpoint import Checkpoint, Run
from hardattn.storage.files import write_atomically
from hardattn.storage.model_file import pack, read_members, read_metadata
from hardattn.storage.saving import check_replaceable, holds_run, is_finished, save_model
from hardattn.training import fit
from hardattn.training.plan import Plan
from hardattn.version import __version__


def unfinished_path(path: Path, run: Run) -> Path:
    """Return the file beside the model's `path` from which an interrupted run resumes."""
    return path.with_suffix(f".{run.id}.unfinished")


def train_resumably(plan: Plan, path: Path) -> Checkpoint:
    """Train a model for `path`. Go on from the state beside it, and update that every epoch."""
    # Find out now, and not after training, if the model cannot be saved.
    if path.exists() and not plan.settings.overwrite:
        described = {"run": plan.run._asdict(), "settings": plan.settings.as_documented()}
        check_replaceable(path, described)
    path.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path.parent).close()
    unfinished = unfinished_path(path, plan.run)

    def keep(state: Checkpoint) -> None:
        try:
            write_atomically(unfinished, pack(state).to_bytes(), like=path)
        except OSError as error:
            warn(f"Training goes on, but could not be resumed: {error}")

    start = _saved_state(plan, unfinished)
    if start and plan.settings.verbose:
        print(f"Resuming after epoch {len(start.result.history)}.")
    try:
        return fit.train(plan, start, keep)
    except ModelError:
        unfinished.unlink(missing_ok=True)  # Resuming would only diverge again.
        raise


def save_result(model: Checkpoint, path: Path) -> None:
    """Save what `train_resumably` returned, unless it is only a part of the model at `path`."""
    file = pack(model)
    if model.finished or not (holds_run(path, file.metadata) and is_finished(read_metadata(path))):
        save_model(file, path, overwrite=model.settings.overwrite)
    if model.finished:
        unfinished_path(path, model.run).unlink(missing_ok=True)


def reusable_model(plan: Plan, path: Path) -> Checkpoint | None:
    """Return the finished model of a plan if `path` holds it undamaged, and otherwise None.

    The model takes the plan's notation and the settings that do not affect training, and its file
    is brought up to date.
    """
    saved = None
    with suppress(OSError, ValueError):
        if "members" not in read_metadata(path):
            [saved] = read_members(path)
    if not (saved and saved.finished and plan.repeats(saved)):
        return None
    model = saved._replace(settings=plan.settings, notation=plan.notation)
    own = {name: getattr(saved.settings, name) for name in ("save_path", "verbose", "threads")}
    if (saved.notation, saved.settings) != (plan.notation, replace(plan.settings, **own)):
        save_model(pack(model), path, overwrite=False)
    return model


def _saved_state(plan: Plan, unfinished: Path) -> Checkpoint | None:
    """Return the state of an interrupted run, unless another release or recipe began it."""
    if not unfinished.exists():
        return None
    try:
        [state] = read_members(unfinished)
    except ModelError as error:
        advice = f"Delete {unfinished} to start afresh."
        raise ModelError(f"Cannot resume training: {error} {advice}") from error
    same_release = read_metadata(unfinished)["written_by"] == __version__
    return state if same_release and plan.repeats(state) else None
