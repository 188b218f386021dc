"""The other half of peer.py, which runs this in yoyodyne's own environment."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import lightning
import torch
from yoyodyne import data, models


class Clock(lightning.Callback):
    """Training time and dev accuracy after each epoch; evaluating is not counted."""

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
        val=str(folder / "dev.tsv"),
        predict=str(folder / "dev.tsv"),
        features_col=3 if job["use_features"] else 0,
        target_sep=job["target_sep"],
        batch_size=job["batch"],
    )
    model = models.HardAttentionLSTMModel(
        enforce_monotonic=True,
        source_encoder=models.modules.LSTMEncoder(
            embedding_size=job["embedding_size"],
            hidden_size=job["hidden_size"],
            layers=job["hidden_layers"],
        ),
        features_encoder=job["use_features"],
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

    batches, decoding = list(rows.predict_dataloader()), []
    with torch.inference_mode():
        for _ in range(3):
            started = time.perf_counter()
            for number, batch in enumerate(batches):
                model.eval().predict_step(batch, number)
            decoding.append(time.perf_counter() - started)
    result = {"epochs": clock.epochs, "decoding_seconds": min(decoding)}
    (folder / "result.json").write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
