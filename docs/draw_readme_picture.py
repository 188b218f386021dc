"""Draw the README's lattice from the model that the notebooks train by default."""

from pathlib import Path

from hardattn.runs import load_data, train_or_reuse
from hardattn.views.drawing import draw
from hardattn.views.stages import Posterior

if __name__ == "__main__":
    model, _ = train_or_reuse(load_data("german-nouns"), {}, output_dir="results")
    lattice = model.lattice(list("Haus"), list("Häusern"), ["N", "DAT", "PL"])
    picture = draw(lattice, Posterior(lattice)[0])
    Path(__file__).with_name("lattice.svg").write_text(picture + "\n", encoding="utf-8")
