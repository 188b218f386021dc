"""Export a model of each decoder, and compare it with Python in its answers and its speed.

Times are the CPU time of a whole process, from its start to its end. They need Node.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from statistics import median

from hardattn import RawDataset, Transducer, load_corpus, make_settings
from hardattn.dataset import concatenate, select_rows
from hardattn.views.page_model import module_of

_WORDS, _ROUNDS = 1000, 5
_DECODERS = "autoregressive", "fixed", "position", "lstm"
_ASK = """
import { readFileSync } from "node:fs";
import { nbest, predict } from "./model.mjs";
const rows = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(rows.map((row) => [predict(...row), nbest(...row)])));
"""


def cpu_seconds(command: list[str], given: str = "") -> float:
    """Return the median CPU time of a command."""
    times = []
    for _ in range(_ROUNDS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, input=given.encode(), capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return median(times)


def measure(model: Transducer, dev: RawDataset, folder: Path, torch_seconds: float) -> str:
    """Return the cells of one model's row."""
    module = folder / "model.mjs"
    module.write_bytes(module_of(model))
    words = ["".join(source) for source in dev.sources]
    tags = [";".join(own) for own in dev.features] if dev.features else None
    rows = list(zip(words, tags or [""] * len(words), strict=True))
    command = ["node", "--input-type=module", "--eval", _ASK]
    asked = json.dumps(rows).encode()
    run = subprocess.run(command, input=asked, cwd=folder, capture_output=True, check=True)
    same_predictions, same_lists, gap = 0, 0, 0.0
    join = model.spelling.notation.target_sep.join
    answers = json.loads(run.stdout), model.predict(words, tags), model.nbest(words, tags)
    for (text, listed), prediction, ranked in zip(*answers, strict=True):
        same_predictions += text == join(prediction.prediction)
        same_lists += [each["symbols"] for each in listed] == [each.prediction for each in ranked]
        pairs = zip(listed, ranked, strict=True)
        gap = max(gap, *(abs(ours["logProb"] - theirs.log_prob) for ours, theirs in pairs))
    seconds = cpu_seconds(["node", str(module)], "\t".join(rows[0]).strip())
    speed = f"{module.stat().st_size / 1e6:.2f} | {seconds:.2f} | {seconds / torch_seconds:.2f}"
    return f"{speed} | {same_predictions} of {len(rows)} | {same_lists} | {gap:.1e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="cmudict")
    parser.add_argument("--decoders", nargs="+", default=_DECODERS, choices=_DECODERS)
    parser.add_argument("--effort", default="quick")
    parser.add_argument("--pairs", type=int, help="train on only this many pairs")
    parser.add_argument("--epochs", type=int)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    corpus = load_corpus(args.corpus)
    train = select_rows(corpus.train, range(len(corpus.train))[: args.pairs])
    dev = concatenate(corpus.dev, corpus.test)  # A dev file has a few rows less than 1,000.
    dev = select_rows(dev, range(len(dev))[:_WORDS])
    torch_seconds = cpu_seconds([sys.executable, "-c", "import torch"])
    print(f"Importing torch takes {torch_seconds:.2f} s.\n")
    print("| decoder | MB | one word, s | share of importing torch | same prediction ", end="")
    print("| same n-best list | largest gap in log P |\n|---|---|---|---|---|---|---|")
    for decoder in args.decoders:
        asked = make_settings(
            decoder=decoder, effort=args.effort, epochs=args.epochs, verbose=False
        )
        with tempfile.TemporaryDirectory() as folder:
            cells = measure(Transducer(asked).fit(train), dev, Path(folder), torch_seconds)
        print(f"| `{decoder}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
