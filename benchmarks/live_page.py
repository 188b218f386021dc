"""Measure a saved page of each decoder's model: its size, its speed, and its agreement with Python.

The words are typed into the page in Chromium. The first word that is timed also loads the model.
The times are the CPU time of the page's thread, so they leave out any wait for a free core.
"""

import argparse
import io
import tempfile
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import timed_model
from explorer_speed import driver, new_words, time_word

from hardattn import Transducer, explore, load_corpus

_CORPUS, _WORDS = "german-nouns", 200
_DECODERS = "autoregressive", "fixed", "position", "lstm"


def agreement(page: Any, model: Transducer) -> tuple[int, int, float]:
    """Count the dev words with Python's prediction and n-best list, and find the largest gap.

    The gap is between log-probabilities, over the gold targets, predictions and n-best lists.
    """
    dev = load_corpus(_CORPUS).dev
    sources, targets, features = (
        (rows or [])[:_WORDS] for rows in (dev.sources, dev.targets, dev.features)
    )
    predictions, lists = model.predict(sources, features), model.nbest(sources, features)
    same_predictions, same_lists, rows, shown = 0, 0, [], []
    for row, (source, tags) in enumerate(zip(sources, features, strict=True)):
        typed = "".join(source), ";".join(tags)
        answer = driver.answer_to(page, *typed)
        same_predictions += answer["target"] == "".join(predictions[row].prediction)
        listed = ["" if text == "(empty)" else text for text, _ in answer["nbest"]]
        same_lists += listed == ["".join(each.prediction) for each in lists[row]]
        gold = driver.answer_to(page, *typed, "".join(targets[row]))
        rows += [(source, text, tags) for text in (*listed, answer["target"], gold["target"])]
        shown += [*(score for _, score in answer["nbest"]), answer["log_prob"], gold["log_prob"]]
    scores = model.score(*zip(*rows, strict=True))
    differing = scores != shown  # This leaves out the unreachable targets, on which both agree.
    gaps = np.abs(scores[differing] - np.array(shown)[differing])
    return same_predictions, same_lists, gaps.max(initial=0)


def cpu_times(page: Any) -> np.ndarray:
    """Return the CPU milliseconds that the page's thread spends on each of some new words."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def seconds() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ThreadTime")

    readings = [seconds()]
    for word in new_words():
        time_word(page, word)
        readings.append(seconds())
    return 1000 * np.diff(readings)


def measure(model: Transducer, file: Path) -> str:
    with redirect_stdout(io.StringIO()):
        explore(model, "Haus", None, "N;DAT;PL").save_html(file)
    with driver.open_page() as (page, _), warnings.catch_warnings(action="ignore"):
        page.goto(file.as_uri())
        page.locator(".ha-explorer").wait_for()
        first, *times = cpu_times(page)
        predictions, lists, gap = agreement(page, model)
    speed = f"{first:.0f} | {np.median(times):.0f} | {max(times):.0f}"
    return f"{file.stat().st_size / 1e6:.2f} | {speed} | {predictions} | {lists} | {gap:.1e}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--decoders", nargs="+", default=_DECODERS)
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="where to keep and reuse models"
    )
    args = parser.parse_args()
    print(
        "| decoder | MB | first word, CPU ms | median, CPU ms | slowest, CPU ms "
        f"| same prediction, of {_WORDS} | same n-best list | largest gap in log P |"
    )
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for decoder in args.decoders:
            model, _ = timed_model(_CORPUS, args.keep, decoder=decoder, effort=args.effort)
            print(f"| `{decoder}` | {measure(model, Path(folder, 'page.html'))} |", flush=True)


if __name__ == "__main__":
    main()
