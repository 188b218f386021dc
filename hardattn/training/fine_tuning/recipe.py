"""The settings of fine-tuning, and how many new and old rows each of its epochs has."""

from dataclasses import replace

import numpy as np

from hardattn.settings import ResolvedSettings

_EPOCHS = 10
_SHARE_OF_TRAINING_STEPS = 0.1
_FEWEST_STEPS, _MOST_STEPS = 150, 400
_NEW_ROWS_SHARE_OF_EPOCH = 0.25
_MOST_REPEATS_OF_A_NEW_ROW = 6


def fine_tuning_settings(settings: ResolvedSettings, *, gentle: bool) -> ResolvedSettings:
    """Return the settings for teaching new rows to a trained model.

    Gentle fine-tuning changes the model as little as possible.
    """
    settings = replace(
        settings,
        epochs=_EPOCHS,
        scheduler="one_cycle",
        hallucination=0.0,
        teachers=0,
        patience=None,
        snapshots=0,
    )
    if settings.optimizer == "muon":  # Muon takes full steps even when little is left to learn.
        settings = replace(settings, optimizer="adamw", lr=settings.lr / 2)
    if not gentle:
        return replace(settings, lr=0.5 * settings.lr)
    # Dropout and weight decay would change the weights more than the corrections need.
    return replace(
        settings, lr=0.15 * settings.lr, dropout=0.0, symbol_dropout=0.0, weight_decay=0.0
    )


def fine_tuning_sizes(settings: ResolvedSettings, new: int, old: int) -> tuple[int, int]:
    """Return how often an epoch of fine-tuning repeats the new rows, and its number of old rows."""
    trained = settings.epochs * max(1, settings.teachers) * old / settings.batch
    steps = np.clip(_SHARE_OF_TRAINING_STEPS * trained, _FEWEST_STEPS, _MOST_STEPS)
    rows = steps * settings.batch / _EPOCHS
    repeats = int(
        np.clip(round(_NEW_ROWS_SHARE_OF_EPOCH * rows / new), 1, _MOST_REPEATS_OF_A_NEW_ROW)
    )
    return repeats, max(round(rows) - repeats * new, min(new, old))
