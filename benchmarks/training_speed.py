"""Training pairs per second on one core, by decoder, and the lattice's share of a step."""

import argparse
import time
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from hardattn import RawDataset, load_corpus, log_likelihood, make_settings
from hardattn.lattice import kernel
from hardattn.models.registry import make_network
from hardattn.settings.decoders import DECODERS
from hardattn.training.optimizer import take_step
from hardattn.training.plan import make_plan
from hardattn.training.stages import Stage
from hardattn.training.trainer import Trainer


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*args: Any) -> Any:
            started = time.perf_counter()
            result = function(*args)
            self.seconds += time.perf_counter() - started
            return result

        return wrapper


def trainer_for(data: RawDataset, decoder: str) -> Trainer:
    plan = make_plan(make_settings(decoder=decoder), data, None)
    torch.manual_seed(plan.settings.seed)
    return Trainer([Stage(make_network(plan.vocabularies, plan.settings), plan.settings, data)])


def time_epoch(trainer: Trainer, epoch: int) -> tuple[float, float]:
    """Return the pairs per second, and the lattice's share of the time."""
    steps, lattice, [stage] = Stopwatch(), Stopwatch(), trainer.stages
    # The first call replaces the kernel with its compiled version, which is the one to time.
    log_likelihood(torch.zeros(1, 3, 2, 5), torch.tensor([1]), torch.tensor([1]))
    with patch.object(kernel, "score_batch", lattice.timed(kernel.score_batch)):
        for rows in stage.epochs[epoch % len(stage.epochs)]:
            batch = [stage.real_examples[row] for row in rows]
            clip = trainer.settings.grad_clip
            steps.timed(take_step)(trainer.network, trainer.optimizer, batch, clip)
    return len(stage.data) / steps.seconds, lattice.seconds / steps.seconds


def measure(corpus: str, epochs: int) -> Iterator[str]:
    data = load_corpus(corpus).train
    trainers = [trainer_for(data, decoder) for decoder in DECODERS]
    # The decoders take turns, so that a slow spell of the machine hits them all alike.
    rounds = [[time_epoch(trainer, epoch) for trainer in trainers] for epoch in range(1 + epochs)]
    medians = np.median(rounds[1:], axis=0)  # the first round compiles and warms caches
    for trainer, (rate, share) in zip(trainers, medians, strict=True):
        parameters = sum(p.numel() for p in trainer.network.parameters())
        yield (
            f"| `{corpus}` | `{trainer.settings.decoder}` | {trainer.settings.slots or ''} "
            f"| {parameters:,} | {rate:,.0f} | {rate / medians[0, 0]:.2f} | {share:.1%} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["cmudict", "german-nouns"])
    parser.add_argument("--epochs", type=int, default=3, help="timed epochs; the median is shown")
    args = parser.parse_args()
    torch.set_num_threads(1)
    print("| corpus | decoder | slots | parameters | pairs/s | × autoregressive | lattice share |")
    print("|---" * 7 + "|")
    for corpus in args.corpora:
        print(*measure(corpus, args.epochs), sep="\n", flush=True)


if __name__ == "__main__":
    main()
