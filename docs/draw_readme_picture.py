"""Take the README's screenshot of the explorer, with the notebooks' default model."""

import argparse
import sys
import tempfile
from pathlib import Path

from hardattn import Transducer, explore
from hardattn.runs import load_data, train_or_reuse

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browser import open_page  # type: ignore[import-not-found]

# At this snapshot several alignments still compete, but one of them is already winning.
_SNAPSHOT = 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", help="a german-nouns model with snapshots")
    file = parser.parse_args().model
    if file:
        model = Transducer.load(file)
    else:
        model, _ = train_or_reuse(load_data("german-nouns"), {}, output_dir="results")
    explorer = explore(model, "Haus", "Häusern", "N;DAT;PL")
    explorer.stage = "Learn"
    window = {"viewport": {"width": 1060, "height": 1200}, "device_scale_factor": 2}
    with tempfile.TemporaryDirectory() as folder, open_page(**window) as (page, _):
        saved = Path(folder) / "explorer.html"
        explorer.save_html(saved)
        page.goto(saved.as_uri())
        page.get_by_role("slider", name="Step").fill(str(_SNAPSHOT))
        page.evaluate("document.activeElement.blur()")
        page.locator(".ha-heat").evaluate("(heatmaps) => heatmaps.remove()")
        page.locator(".ha-explorer").screenshot(path=Path(__file__).with_name("explorer.png"))


if __name__ == "__main__":
    main()
