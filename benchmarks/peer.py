"""yoyodyne's monotonic hard attention and hardattn, with the same data, sizes and batch."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from timeit import repeat
from typing import Any

from accuracy import accuracy, trained

from hardattn import Transducer, inner, load_corpus
from hardattn.data.split import Corpus

_EPOCHS_TO_TRY = 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 30
_SIZES = "embedding_size", "hidden_size", "hidden_layers", "batch"


def run_peer(python: str, corpus: Corpus, like: Transducer, epochs: int) -> dict[str, Any]:
    separator = inner.spelling_of(like).layout.target_sep
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for split, data in {"train": corpus.train, "dev": corpus.dev}.items():
            tags = data.features or [[]] * len(data)
            rows = zip(data.sources, data.targets or [], tags, strict=True)
            lines = (f"{''.join(s)}\t{separator.join(t)}\t{';'.join(f)}\n" for s, t, f in rows)
            (folder / f"{split}.tsv").write_text("".join(lines), encoding="utf-8")
        job = asdict(like.settings) | {"epochs": epochs, "target_sep": separator}
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        script = Path(__file__).with_name("peer_yoyodyne.py")
        subprocess.run(
            [python, script, folder], env=os.environ | {"WANDB_MODE": "disabled"}, check=True
        )
        return json.loads((folder / "result.json").read_bytes())


def compare(name: str, python: str, peer_epochs: int, sizes: dict[str, int]) -> list[str]:
    corpus = load_corpus(name)
    like = trained(corpus.train, None, epochs=1, **sizes)  # also warms up
    peer = run_peer(python, corpus, like, peer_epochs)
    peer_seconds, peer_best = max(peer["epochs"], key=lambda epoch: epoch[1])
    # The learning rate's schedule spans the whole run, so each length is a run of its own.
    for epochs in _EPOCHS_TO_TRY:
        started = time.perf_counter()
        model = trained(corpus.train, None, epochs=epochs, **sizes)
        seconds = time.perf_counter() - started
        if (reached := accuracy(model, corpus.dev)) >= peer_best:
            break
    decoding = min(repeat(lambda: model.predict(corpus.dev.sources, corpus.dev.features), number=1))
    pairs, words = len(corpus.train), len(corpus.dev)
    rates = {
        "training pairs/s": (pairs * peer_epochs / peer["epochs"][-1][0], pairs * epochs / seconds),
        "greedy words/s": (words / peer["decoding_seconds"], words / decoding),
    }
    return [
        *(f"| `{name}` | {k} | {a:,.0f} | {b:,.0f} | {b / a:.1f} |" for k, (a, b) in rates.items()),
        f"| `{name}` | seconds to its best dev accuracy | {peer_seconds:.0f} ({peer_best:.1%}) "
        f"| {seconds:.0f} ({reached:.1%}) | {peer_seconds / seconds:.1f} |",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the interpreter of an environment that has yoyodyne")
    parser.add_argument(
        "corpora", nargs="*", default=["sigmorphon2021/fre", "conll2017/german/medium"]
    )
    parser.add_argument("--epochs", type=int, default=12, help="how long yoyodyne trains")
    for size in _SIZES:
        parser.add_argument(f"--{size}", type=int, help="for both; by default hardattn's own")
    args = parser.parse_args()
    sizes = {size: value for size in _SIZES if (value := getattr(args, size))}
    print("| corpus | measure | yoyodyne | hardattn | times faster |\n" + "|---" * 5 + "|")
    for name in args.corpora:
        print(*compare(name, args.python, args.epochs, sizes), sep="\n", flush=True)


if __name__ == "__main__":
    main()
