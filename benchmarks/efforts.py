"""Plot the test error against the training time of our three efforts, Phonetisaurus and yoyodyne.

Each training runs in a fresh process, on one thread. Phonetisaurus and the quick effort take turns,
and their times are medians. The times leave out Python's start and the import of PyTorch.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from accuracy import accuracy, trained
from loky import ProcessPoolExecutor
from matplotlib.figure import Figure
from scaling import peak_megabytes

from hardattn import RawDataset, load_corpus, make_settings
from hardattn.data.split import Corpus
from hardattn.training.plan import make_plan


class Point(NamedTuple):
    seconds: float
    wer: float
    remark: str = ""


def write_pairs(data: RawDataset, file: Path) -> Path:
    rows = zip(data.sources, data.targets or [], strict=True)
    file.write_text("".join(f"{''.join(s)}\t{' '.join(t)}\n" for s, t in rows), encoding="utf-8")
    return file


def ours(name: str, effort: str) -> Point:
    corpus, started = load_corpus(name), time.perf_counter()
    model = trained(corpus.train, corpus.dev, effort=effort, threads=1)
    seconds = time.perf_counter() - started
    remark = f"peak {peak_megabytes():.0f} MB"
    if not model.settings.teachers:
        remark += f", {len(corpus.train) * len(model.history) / seconds:,.0f} pairs/s"
    return Point(seconds, 100 * (1 - accuracy(model, corpus.test)), remark)


def in_fresh_process(name: str, effort: str) -> Point:
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(ours, name, effort).result()


def phonetisaurus(environment: Path, corpus: Corpus, folder: Path) -> Point:
    path = {"PATH": f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}"}

    def run(*arguments: str | Path, words: str = "") -> str:
        command = ["phonetisaurus", *arguments, "--model", folder / "model.fst"]
        environ = os.environ | path | {"OMP_NUM_THREADS": "1"}
        output = subprocess.check_output(
            command, input=words, env=environ, stderr=subprocess.DEVNULL, encoding="utf-8"
        )
        return output

    file, started = write_pairs(corpus.train, folder / "lexicon.tsv"), time.perf_counter()
    run("train", file)
    seconds, words = time.perf_counter() - started, list(map("".join, corpus.test.sources))
    lines = map(str.split, run("predict", words="\n".join(words)).splitlines())
    said = {word: phones for word, *phones in lines}
    wrong = sum(said.get(w) != t for w, t in zip(words, corpus.test.targets or [], strict=True))
    return Point(seconds, 100 * wrong / len(words))


def yoyodyne(environment: Path, corpus: Corpus, folder: Path, epochs: int) -> list[Point]:
    """Return a point for each epoch, with the layer sizes and the batch of our standard effort."""
    write_pairs(corpus.train, folder / "train.tsv")
    write_pairs(corpus.test, folder / "test.tsv")
    job = make_plan(make_settings(), corpus.train, None).settings.as_documented() | {
        "epochs": epochs
    }
    (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
    command = [environment / "bin/python", Path(__file__).with_name("peer_yoyodyne.py"), folder]
    subprocess.run(command, env=os.environ | {"WANDB_MODE": "disabled"}, check=True)
    return [
        Point(seconds, 100 * (1 - right), f"{len(corpus.train) * epoch / seconds:,.0f} pairs/s")
        for epoch, (seconds, right) in enumerate(
            json.loads((folder / "result.json").read_text()), 1
        )
    ]


def draw(lines: dict[str, dict[str, Point]], title: str, file: Path) -> None:
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    ax = figure.add_subplot(title=title, xscale="log", ylabel="test word error rate, %")
    for (system, points), marker in zip(lines.items(), "os^", strict=False):
        seconds, errors, _ = zip(*points.values(), strict=True)
        ax.plot(seconds, errors, marker=marker, label=system)
    for effort, point in lines["hardattn"].items():
        ax.annotate(effort, point[:2], xytext=(0, -14), textcoords="offset points", ha="center")
    # The first epoch of yoyodyne would flatten every other difference.
    ax.set(xlabel="seconds of training on one core", ylim=(0, 3 * lines["hardattn"]["quick"].wer))
    ax.xaxis.set_major_formatter("{x:g}")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False, loc="upper left")
    figure.savefig(file, dpi=140)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phonetisaurus", type=Path, metavar="ENVIRONMENT")
    parser.add_argument("--yoyodyne", type=Path, metavar="ENVIRONMENT")
    parser.add_argument("--corpus", default="sigmorphon2021/fre", help="a corpus of pronunciations")
    parser.add_argument("--efforts", nargs="*", default=["standard", "best"], help="besides quick")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--epochs", type=int, default=8, help="how long yoyodyne trains")
    parser.add_argument("--plot", type=Path, default="efforts.png")
    args = parser.parse_args()
    for peer in ("phonetisaurus", "yoyodyne"):
        if not getattr(args, peer):
            print(f"{peer} is left out. To run it, pass --{peer} ENVIRONMENT.", file=sys.stderr)
    corpus = load_corpus(args.corpus)
    lines: dict[str, dict[str, Point]] = {}

    def add(system: str, label: str, *rounds: Point) -> None:
        point = rounds[0]._replace(seconds=median(each.seconds for each in rounds))
        lines.setdefault(system, {})[label] = point
        print("| {} {} | {:.1f} | {:.1f} | {} |".format(system, label, *point), flush=True)

    print("| system | seconds | test WER | |\n" + "|---" * 4 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder, quick_rounds, peer_rounds = Path(name), [], []
        for _ in range(args.rounds):
            quick_rounds.append(in_fresh_process(args.corpus, "quick"))
            if args.phonetisaurus:
                peer_rounds.append(phonetisaurus(args.phonetisaurus.resolve(), corpus, folder))
        add("hardattn", "quick", *quick_rounds)
        if peer_rounds:
            add("Phonetisaurus", "", *peer_rounds)
        for effort in args.efforts:
            add("hardattn", effort, in_fresh_process(args.corpus, effort))
        if args.yoyodyne:
            for epoch, point in enumerate(yoyodyne(args.yoyodyne, corpus, folder, args.epochs), 1):
                add("yoyodyne", f"epoch {epoch}", point)
    draw(lines, args.corpus, args.plot)


if __name__ == "__main__":
    main()
