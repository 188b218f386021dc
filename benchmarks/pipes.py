"""Time one word through `hardattn predict`, and measure its memory on many lines."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

_LEXICON = Path(__file__).parents[1] / "data/cmudict/train.tsv"


def run(command: list[str], words: Path) -> tuple[float, int]:
    """Return the seconds that a command takes, and its peak memory in MB."""
    started = time.perf_counter()
    with words.open("rb") as stdin:
        process = subprocess.Popen(command, stdin=stdin, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return time.perf_counter() - started, usage.ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="*", default=[10_000, 1_000_000])
    parser.add_argument("--rounds", type=int, default=11)
    args = parser.parse_args()
    known = [row.split("\t")[0] for row in _LEXICON.read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        model, words = Path(folder, "model.safetensors"), Path(folder, "words.txt")
        hardattn = [sys.executable, "-m", "hardattn"]
        # A child inherits its parent's peak memory, so this process must not train the model.
        subprocess.run([*hardattn, "train", _LEXICON, "--epochs", "1", "-o", model], check=True)
        predict = [*hardattn, "predict", str(model)]
        commands = {
            "import torch": [sys.executable, "-c", "import torch"],
            "one word": predict,
            "one word, --nbest 3": [*predict, "--nbest", "3"],
        }
        words.write_text("lattice\n")
        rounds = [[run(c, words)[0] for c in commands.values()] for _ in range(args.rounds)]
        medians = list(map(statistics.median, zip(*rounds, strict=True)))
        for name, seconds in zip(commands, medians, strict=True):
            print(f"{name}: {seconds:.2f} s, {seconds / medians[0]:.2f} times the import")
        for count in args.lines:
            with words.open("w") as file:
                file.writelines(f"{word}\n" for word in islice(cycle(known), count))
            print("{:,} lines: {:.0f} s, {} MB".format(count, *run(predict, words)), flush=True)


if __name__ == "__main__":
    main()
