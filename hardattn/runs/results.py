"""Train a project's model, or reuse the one that its output folder holds, and score it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from IPython.display import display

from hardattn.data.outputs import Output
from hardattn.dataset import refuse_long_rows
from hardattn.errors import SettingsError
from hardattn.runs.parameters import require
from hardattn.runs.project import Project
from hardattn.runs.record import UNFINISHED, as_json, describe_model, versions, write_metrics
from hardattn.settings import make_settings
from hardattn.settings.decoders import settings_for
from hardattn.training.plan import make_plan
from hardattn.training.progress import in_notebook
from hardattn.training.recipe import default_epochs
from hardattn.training.resuming import reusable_model
from hardattn.transducer import Transducer
from hardattn.views.progress import curves_picture

# A standard run that sees at most this many pairs is short enough for any notebook.
_SHORT_TRAINING_PAIRS = 40_000
_SNAPSHOTS = 8


def train_or_reuse(
    data: Project,
    settings: dict[str, Any],
    *,
    output_dir: str | Path,
    full_training: bool = False,
) -> tuple[Transducer, Path]:
    """Return the model for this data and these settings, and train it only if there is none.

    Args:
        data: The result of `load_data`.
        settings: Arguments of `make_settings`. Those that do not affect training, such as
            `beam_search` and `threads`, can change without a new training.
        output_dir: The output folder. Each run has its own folder under models/ there.
        full_training: Whether the default `effort` is "standard". Otherwise it is "quick", unless
            there are fewer than about 670 training pairs.

    Returns:
        The model and its file.

    Raises:
        SettingsError: A setting is unknown or out of range.
        DataError: A row is too long, or the data does not suit the settings.
        FileExistsError: The settings have a `save_path` that holds another file of that name.
    """
    require(settings=settings, output_dir=output_dir, full_training=full_training)
    asked = make_settings(**{"effort": _default_effort(len(data.train), full_training)} | settings)
    # The explorer needs snapshots. A model with a save_path gets none, so that it is the same run
    # as that of a plain `fit` with these settings.
    if asked.decoder_entry.has_lattice and asked.save_path is None and "snapshots" not in settings:
        asked = replace(asked, snapshots=_SNAPSHOTS)
    for split in data.splits.values():
        refuse_long_rows(split, asked.max_sequence_length)
    plan = make_plan(asked, data.train, data.dev)
    own_folder = Path(output_dir, "models", plan.run.id)
    folder = Path(asked.save_path or own_folder).expanduser()
    name = asked.name or data.name
    place: dict[str, Any] = {"name": name, "save_path": asked.save_path or str(folder)}
    plan = plan._replace(settings=replace(plan.settings, **place))
    path = folder / f"{name}.safetensors"
    beside_model = Output(path.with_suffix(".run.json"), "metrics", asked.overwrite)

    saved = None if asked.overwrite else reusable_model(plan, path)
    if reused := saved and Transducer.from_checkpoint(saved):
        print("Reusing the model that was trained on this data with these settings.")
        if asked.verbose and in_notebook() and reused.history:
            display(curves_picture(asked.decoder, reused.history, reused.best_epoch))
    else:
        beside_model.check()
    model = reused or Transducer(replace(asked, **place)).fit(data.train, data.dev)

    data.models.pop(path.resolve(), None)  # This keeps the latest model last.
    data.models[path.resolve()] = described = describe_model(model, train=data.train, dev=data.dev)
    if not reused:
        beside_model.write(as_json({"file": path.name, **described, "versions": versions()}))
    return model, path


def _default_effort(pairs: int, full_training: bool) -> str:
    is_short = pairs * default_epochs(pairs) <= _SHORT_TRAINING_PAIRS
    return "standard" if full_training or is_short else "quick"


def train_decoder(
    data: Project,
    decoder: str,
    settings: dict[str, Any],
    *,
    output_dir: str | Path,
    full_training: bool = False,
) -> tuple[Transducer, Path]:
    """Call `train_or_reuse` for one decoder, without the slot settings of other decoders.

    Args:
        data, settings, output_dir, full_training: As for `train_or_reuse`.
        decoder: The name of the decoder, such as "fixed".

    Returns:
        The model and its file.

    Raises:
        SettingsError: A setting is wrong, or `settings` names another decoder.
    """
    require(settings=settings)
    for name in ("decoder", "non_autoregressive_decoder"):
        if settings.get(name) not in (None, decoder):
            raise SettingsError(
                f"This notebook trains the {decoder!r} decoder, so {name}={settings[name]!r} "
                "cannot be in its settings."
            )
    own = settings_for(decoder, settings) | {"decoder": decoder}
    return train_or_reuse(data, own, output_dir=output_dir, full_training=full_training)


def report_model(
    model: Transducer,
    model_file: Path,
    data: Project,
    *,
    output_dir: str | Path,
    notebook: str,
    overwrite: bool = False,
) -> None:
    """Print the dev and test scores, and write them and the history to the notebook's JSON.

    If training was interrupted, each printed score says so, and `finished` is false in the JSON.

    Args:
        model, model_file: The results of `train_or_reuse`.
        data: The result of `load_data`.
        output_dir, notebook, overwrite: As for `write_metrics`.

    Raises:
        FileExistsError: The JSON would replace a file of the user's, and `overwrite` is False.
    """
    finished, scores = model.checkpoint.finished, {}
    for name, split in {"dev": data.dev, "test": data.test}.items():
        scores[name] = model.metrics_on(split) if split else None
        label = f"{data.name}, {name}{'' if finished else UNFINISHED}"
        print(f"{label}: {scores[name] or 'no rows to score'}")
    metrics = {"data": data, "finished": finished, "model_file": model_file, **scores}
    training = {name: getattr(model, name) for name in ("best_epoch", "history", "settings")}
    write_metrics(output_dir, notebook, overwrite=overwrite, **metrics, **training)
