"""Time the explorer and the error browser in a real JupyterLab, from the input to the paint."""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import trained

from hardattn import Transducer, load_corpus

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import browser as driver  # type: ignore[import-not-found]

_WORDS, _LETTERS, _ROWS, _OPENINGS, _MOST_STEPS = 20, 10, 1000, 3, 40
_STAGES = "Paths", "Forward", "Backward", "Posterior", "Decode", "Learn"
_CELL = """
from ipywidgets import Button, VBox
from hardattn import RawDataset, Transducer, explore, load_corpus
from hardattn.views import analyse_errors, browse_errors

model, corpus = Transducer.load("model.safetensors"), load_corpus("german-nouns")
names = "sources", "targets", "features"
columns = (getattr(corpus.dev, name) + getattr(corpus.test, name) for name in names)
data = RawDataset(*(column[:{rows}] for column in columns))
analyse, reopen, box = Button(tooltip="analyse"), Button(tooltip="reopen"), VBox()

def analyse_and_open(_):
    global analysis
    analysis = analyse_errors(model, data, train=corpus.train)
    open_browser(_)

def open_browser(_):
    browser = browse_errors(analysis)
    browser._repr_mimebundle_()  # the still picture, which showing it in a cell would draw
    box.children = [browser]

analyse.on_click(analyse_and_open)
reopen.on_click(open_browser)
display(explore(model, "Haus", features="N;DAT;PL"), analyse, reopen, box)
"""
# Runs `act`, and waits for the end of the first frame in which `done` holds.
_TIMER = """async ([act, done, value]) => {
    const find = (selector) => document.querySelector(selector);
    const [run, isDone] = [act, done].map((code) => new Function("find", "value", code));
    const started = performance.now();
    run(find, value);
    do await new Promise(requestAnimationFrame);
    while (!isDone(find, value) && performance.now() - started < 60000);
    if (!isDone(find, value)) throw new Error(`Still not true after a minute: ${done}`);
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - started;
}"""
_TYPE = (
    "const field = find('.ha-controls input'); field.value = value;"
    "field.dispatchEvent(new Event('input', { bubbles: true }))",
    "return find('.ha-explorer h3 bdi').textContent === value",
)
_STEP = "find('.ha-explorer [aria-label=Next]').click()", "return true"
_OPEN = (
    "find('.ha-browser')?.remove(); find(`button[title=${value}]`).click()",
    "return find('.ha-browser .ha-pane') !== null",
)


def new_words() -> list[str]:
    """Return some ten-letter words of the dev set."""
    sources = dict.fromkeys(map("".join, load_corpus("german-nouns").dev.sources))
    return [word for word in sources if len(word) == _LETTERS][:_WORDS]


def time_word(page: Any, word: str) -> float:
    """Type a word, and return the milliseconds until its lattice is painted."""
    return page.evaluate(_TIMER, [*_TYPE, word])


def measure(page: Any) -> dict[str, list[float]]:
    """Milliseconds, by what was done."""

    def timed(action: tuple[str, str], value: str = "") -> float:
        return page.evaluate(_TIMER, [*action, value])

    page.locator(".ha-explorer").wait_for()
    times = {f"a new {_LETTERS}-letter word": [time_word(page, word) for word in new_words()]}
    for stage in _STAGES:
        page.get_by_role("tab", name=stage).click()
        page.get_by_text("Computing the snapshots").wait_for(state="detached")
        page.keyboard.press("Home")
        steps = int(page.get_by_role("slider", name="Step").get_attribute("max"))
        times[f"a step of {stage}"] = [timed(_STEP) for _ in range(min(steps, _MOST_STEPS))]
    for button, what in {"analyse": "analysing and opening", "reopen": "only opening"}.items():
        times[f"{what} {_ROWS:,} rows"] = [timed(_OPEN, button) for _ in range(_OPENINGS)]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="a german-nouns model; else one epoch is trained")
    file = parser.parse_args().model
    if file:
        model = Transducer.load(file)
    else:
        model = trained(load_corpus("german-nouns").train, epochs=1, snapshots=8)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model.save(folder / "model.safetensors")
        driver.write_notebook(folder / "speed.ipynb", _CELL.format(rows=_ROWS))
        with driver.open_page() as (page, _), driver.jupyter_lab(folder) as address:
            driver.open_notebook(page, address("speed.ipynb"))
            driver.run_command(page, "notebook:run-all-cells")
            times = measure(page)
    print("| what | times | median, ms | slowest, ms |\n|---|---|---|---|")
    for what, each in times.items():
        if each:  # Learn has no steps if the model has no snapshots
            print(f"| {what} | {len(each)} | {np.median(each):,.0f} | {max(each):,.0f} |")


if __name__ == "__main__":
    main()
