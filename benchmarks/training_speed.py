"""Training pairs per second on one core, and the lattice's share of a step."""

import argparse
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from hardattn import load_corpus, make_settings
from hardattn.lattice.likelihood import _LogLikelihood
from hardattn.models.inputs import encode_rows
from hardattn.models.network import Network
from hardattn.models.vocabulary import Vocabularies
from hardattn.training.batches import plan_epoch
from hardattn.training.loop import take_step
from hardattn.training.recipe import make_optimizer, resolve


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


def measure(corpus: str, epochs: int) -> str:
    data = load_corpus(corpus).train
    requested = make_settings(
        use_features=data.features is not None, autoregressive=True, name="unsaved", save_path="."
    )
    settings = resolve(requested, len(data))
    assert settings.batch
    torch.manual_seed(settings.seed)
    rng = np.random.default_rng(settings.seed)
    network = Network(Vocabularies.of(data), settings)
    optimizer = make_optimizer(network, settings)
    examples = encode_rows(data, network.vocabularies)

    rates, shares = [], []
    for _ in range(1 + epochs):
        steps, lattice = Stopwatch(), Stopwatch()
        # Both directions of the autograd function: the kernel and all copying to and from it.
        with (
            patch.object(_LogLikelihood, "forward", lattice.timed(_LogLikelihood.forward)),
            patch.object(_LogLikelihood, "backward", lattice.timed(_LogLikelihood.backward)),
        ):
            for rows in plan_epoch(examples, settings.batch, rng):
                batch = [examples[row] for row in rows]
                steps.timed(take_step)(network, optimizer, batch, settings.grad_clip)
        rates.append(len(data) / steps.seconds)
        shares.append(lattice.seconds / steps.seconds)
    del rates[0], shares[0]  # the first epoch compiles and warms caches
    parameters = sum(p.numel() for p in network.parameters())
    return (
        f"| `{corpus}` | {parameters:,} | {settings.batch} | {np.median(rates):,.0f} "
        f"| {np.median(shares):.1%} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=["cmudict", "german-nouns"])
    parser.add_argument("--epochs", type=int, default=3, help="timed epochs; the median is shown")
    args = parser.parse_args()
    torch.set_num_threads(1)
    print("| corpus | parameters | batch | pairs/s | lattice share |\n|---|---|---|---|---|")
    for corpus in args.corpora:
        print(measure(corpus, args.epochs), flush=True)


if __name__ == "__main__":
    main()
