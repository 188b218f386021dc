"""The other half of efforts.py, which runs this in yoyodyne's own environment."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import lightning
import torch
from yoyodyne import data, models


class Clock(lightning.Callback):
    """Record the training time and the accuracy after each epoch. Evaluating is not counted."""

    def __init__(self) -> None:
        self.seconds = self.started = 0.0
        self.epochs: list[tuple[float, float]] = []

    def on_train_batch_start(self, *_: Any) -> None:
        self.started = time.perf_counter()

    def on_train_batch_end(self, *_: Any) -> None:
        self.seconds += time.perf_counter() - self.started

    def on_train_epoch_end(self, trainer: Any, _: Any) -> None:
        self.epochs.append((self.seconds, float(trainer.callback_metrics["val_accuracy"])))


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_bytes())
    torch.set_num_threads(1)
    torch.manual_seed(0)
    rows = data.DataModule(
        model_dir=str(folder),
        train=str(folder / "train.tsv"),
        val=str(folder / "test.tsv"),  # It is only scored: no epoch is chosen by it.
        features_col=0,
        target_sep=" ",
        batch_size=job["batch"],
    )
    model = models.HardAttentionLSTMModel(
        enforce_monotonic=True,
        source_encoder=models.modules.LSTMEncoder(
            embedding_size=job["embedding_size"],
            hidden_size=job["hidden_size"],
            layers=job["hidden_layers"],
        ),
        features_encoder=False,
        embedding_size=job["embedding_size"],
        decoder_hidden_size=job["hidden_size"],
        vocab_size=rows.vocab_size,
        target_vocab_size=rows.target_vocab_size,
    )
    clock = Clock()
    lightning.Trainer(
        accelerator="cpu",
        max_epochs=job["epochs"],
        callbacks=[clock],
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        num_sanity_val_steps=0,
    ).fit(model, datamodule=rows)
    (folder / "result.json").write_text(json.dumps(clock.epochs), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
