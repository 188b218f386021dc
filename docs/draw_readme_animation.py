"""Record the README's animation in JupyterLab: a word is corrected, and another one follows."""

import io
import sys
import tempfile
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import expect

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import browser  # type: ignore[import-not-found]

_CELL = """
from hardattn import Transducer, explore, load_corpus, make_settings

train = load_corpus("cmudict").train
model = Transducer(make_settings(effort="quick", verbose=False)).fit(train)
explore(model, "six", corrections="corrections.tsv", data=train)
"""
_CAPTION = """(text) => {
    const old = document.querySelector("#caption"), line = old ?? document.createElement("div");
    if (!old) document.querySelector(".ha-controls").before(line);
    line.id = "caption";
    line.style = "padding: 8px 12px; background: #0067a1; color: white; font: 600 18px sans-serif";
    line.textContent = text;
}"""
_WIDTH, _HEIGHT = 900, 950


class Film:
    """Screenshots of the explorer, each with the seconds for which it is shown."""

    def __init__(self, page: Any) -> None:
        self.page = page
        self.frames: list[tuple[Image.Image, float]] = []

    def say(self, text: str) -> None:
        self.page.evaluate(_CAPTION, text)

    def hold(self, seconds: float) -> None:
        self.page.wait_for_timeout(1500)  # The kernel answers, and the widgets redraw.
        corner = self.page.locator("#caption").bounding_box()
        clip = {"x": corner["x"], "y": corner["y"], "width": corner["width"], "height": _HEIGHT}
        self.frames.append((Image.open(io.BytesIO(self.page.screenshot(clip=clip))), seconds))

    def type(self, word: str) -> None:
        for length in range(1, len(word) + 1):
            browser.field(self.page, "Source").fill(word[:length])
            self.hold(0.25 if length < len(word) else 1.6)

    def click(self, name: str, seconds: float) -> None:
        self.page.get_by_role("button", name=name).first.click()
        self.hold(seconds)

    def save(self, path: Path) -> None:
        first, *others = (image for image, _ in self.frames)
        durations = [round(1000 * seconds) for _, seconds in self.frames]
        first.save(path, save_all=True, append_images=others, duration=durations, loop=0)


def record(page: Any) -> Film:
    film, columns = Film(page), page.locator(".ha-editor .ha-columns")
    expect(columns).to_be_visible(timeout=120_000)
    short_tab = page.get_by_role("tab", name="Kept")  # This tab leaves room for the lattice.
    short_tab.click()
    film.say("Type a word. The model pronounces and aligns it.")
    film.type("ball")
    is_at_first = "lLl" in columns.text_content()
    film.say("Correct it: the sound belongs to the other letter.")
    film.click(f"source symbol {3 + is_at_first}", 0.8)
    film.click("target symbol 3", 1.5)
    film.say("Keep the correction, and teach it to the model.")
    film.click("Keep", 0.7)
    film.click("Teach", 0.7)
    expect(page.locator(".ha-corrections")).to_contain_text("moved", timeout=120_000)
    film.say("The model follows, in words that you never corrected.")
    film.hold(2)
    short_tab.click()
    film.type("yellow")
    film.hold(1.5)
    if ("lLl" in columns.text_content()) == is_at_first:
        sys.exit("The model did not follow the correction, so the animation would mislead.")
    return film


def main() -> None:
    window = {"viewport": {"width": _WIDTH + 460, "height": 2000}}
    with tempfile.TemporaryDirectory() as name:
        notebook = browser.write_notebook(Path(name, "film.ipynb"), _CELL)
        with browser.jupyter_lab(Path(name)) as address, browser.open_page(**window) as (page, _):
            browser.open_notebook(page, address(notebook.name))
            browser.run_command(page, "notebook:run-all-cells")
            record(page).save(Path(__file__).with_name("explorer.gif"))


if __name__ == "__main__":
    main()
