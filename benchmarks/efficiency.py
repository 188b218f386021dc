"""How well training uses the machine: its matrix-multiply rate, a second thread, and memory."""

import argparse
from timeit import repeat

import numpy as np
import torch
from scaling import peak_megabytes
from torch import Tensor, nn
from training_speed import time_epoch, trainer_for

from hardattn import load_corpus
from hardattn.training.trainer import Trainer

_SQUARE, _ROUNDS = 1024, 3


def peak_rate() -> float:
    """Operations per second in a large float32 product."""
    square = torch.randn(_SQUARE, _SQUARE)
    return 2 * _SQUARE**3 / min(repeat(lambda: square @ square, number=1, repeat=10))


def operations_per_pair(trainer: Trainer) -> float:
    """In the products of linear layers and LSTMs; a backward pass takes twice a forward one."""
    counts = []

    def count(layer: nn.Module, inputs: tuple[Tensor, ...], _: object) -> None:
        weights = sum(p.numel() for p in layer.parameters() if p.dim() == 2)
        rows = inputs[0].shape[:-1].numel()
        counts.append(2 * weights * rows * (3 if torch.is_grad_enabled() else 1))

    layers = [m for m in trainer.network.modules() if isinstance(m, nn.Linear | nn.LSTM)]
    hooks = [layer.register_forward_hook(count) for layer in layers]
    time_epoch(trainer, 0)
    for hook in hooks:
        hook.remove()
    return sum(counts) / len(trainer.stages[0].data)


def measure(corpus: str) -> str:
    torch.set_num_threads(1)
    trainer = trainer_for(load_corpus(corpus).train, "autoregressive")
    time_epoch(trainer, 0)  # alignments settle, and with them the cells to differentiate
    memory, operations = peak_megabytes(), operations_per_pair(trainer)
    rounds = []
    for epoch in range(_ROUNDS):
        torch.set_num_threads(1)
        peak, (alone, _) = peak_rate(), time_epoch(trainer, 2 * epoch + 1)
        torch.set_num_threads(2)
        together, _ = time_epoch(trainer, 2 * epoch + 2)
        rounds.append((peak / 1e9, alone * operations / peak, together / alone))
    rate, share, gain = np.median(rounds, axis=0)
    return (
        f"| `{corpus}` | {rate:.0f} | {share:.0%} | {gain:.2f} "
        f"| {memory:.0f} | {peak_megabytes():.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="german-nouns")
    line = measure(parser.parse_args().corpus)
    print(
        "| corpus | machine's GFLOP/s | training's share of that | speed with two threads "
        f"| peak MB after 1 epoch | after {2 + 2 * _ROUNDS} |\n" + "|---" * 6 + "|\n" + line
    )


if __name__ == "__main__":
    main()
