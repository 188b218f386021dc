"""The models to which the weights of `confidence` are fitted, and on which they are tested."""

import random
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from accuracy import trained

from hardattn import Ensemble, RawDataset, Transducer, load_corpus
from hardattn.data.split import Corpus
from hardattn.dataset import select_rows

_GAPS_PER_KNOWN_FORM = 5 / 3


class Trial(NamedTuple):
    """A model that is trained without dev rows. With several decoders, it is an ensemble."""

    group: str
    corpus: str
    effort: str = "standard"
    decoders: tuple[str, ...] = ("autoregressive",)
    sheet: tuple[int, int] | None = None  # The known forms and the columns of a paradigm sheet.

    @property
    def data(self) -> Corpus:
        return (
            as_sheet(_loaded(self.corpus).train, *self.sheet)
            if self.sheet
            else _loaded(self.corpus)
        )

    def model(self, keep: Path) -> Transducer | Ensemble:
        """Return the model, and train those of its members that the folder `keep` lacks."""
        members = []
        for decoder in self.decoders:
            parts = [*self.corpus.split("/"), *map(str, self.sheet or ()), self.effort, decoder]
            stem = "-".join(part for part in parts if part not in ("standard", "autoregressive"))
            if not (file := keep / f"{stem}.safetensors").exists():
                trained(self.data.train, effort=self.effort, decoder=decoder).save(file)
            members.append(Transducer.load(file))
        return Ensemble(members) if len(members) > 1 else members[0]


_loaded = cache(load_corpus)


def as_sheet(data: RawDataset, known: int, columns: int) -> Corpus:
    """Cut a sheet from the commonest bundles and their commonest lemmas. Dev and test are gaps."""
    lemmas, bundles = (list(map(tuple, side)) for side in (data.sources, data.features or []))
    headings = dict(Counter(bundles).most_common(columns))
    cells = {(lemmas[row], tags): row for row, tags in enumerate(bundles) if tags in headings}
    forms = Counter(lemma for lemma, _ in cells)
    rows = [cells[cell] for cell in sorted(cells, key=lambda cell: (-forms[cell[0]], cell))]
    rows = rows[: round(known * (1 + _GAPS_PER_KNOWN_FORM))]
    random.Random(0).shuffle(rows)
    given = round(len(rows) / (1 + _GAPS_PER_KNOWN_FORM))
    parts = rows[:given], rows[given::2], rows[given + 1 :: 2]
    return Corpus(*(select_rows(data, part) for part in parts))


def _names(pattern: str, languages: str) -> list[str]:
    return [pattern.format(language) for language in languages.split()]


_2017 = "arabic english finnish georgian german hungarian navajo russian spanish turkish"
_SMALL = _names("sigmorphon2022/{}/small", "ang ara evn got hun hye kat khk pol tur")
_LOW, _MEDIUM = (_names(f"conll2017/{{}}/{size}", _2017) for size in ("low", "medium"))
_PHONES = _names("sigmorphon2021/{}", "ady gre ice ita khm lav mlt_latn rum slv wel_sw")
_LARGE = [
    *_names("sigmorphon2021/{}", "dut bul fre hbs_latn jpn_hira eng_us"),
    "cmudict",
    *_names("conll2017/{}/high", "german navajo russian"),
    *_names("sigmorphon2023/{}", "kat san"),
]
_SHEETS = [
    "german-nouns",
    *_names("conll2017/{}/high", "navajo arabic"),
    *_names("sigmorphon2023/{}", "kat san tur"),
]
_SPARSE_SHEETS = _names("conll2017/{}/high", "georgian spanish turkish")
_THREE = "autoregressive", "position", "lstm"
TRIALS = [
    *(Trial("2022 small", name) for name in _SMALL),
    *(Trial("2017 low", name) for name in _LOW),
    *(Trial("2021 low", name) for name in _PHONES),
    *(Trial("sheets", name, sheet=(300, 12)) for name in _SHEETS),
    *(Trial("sheets, quick", name, "quick", sheet=(800, 30)) for name in _SHEETS + _SPARSE_SHEETS),
    *(Trial("small, quick", name, "quick") for name in _SMALL + _MEDIUM + _LOW[::2] + _PHONES[::2]),
    *(Trial("large, quick", name, "quick") for name in _LARGE),
    *(Trial("other decoders", name, "quick", ("position",)) for name in _SMALL[::2]),
    *(Trial("other decoders", name, "quick", ("lstm",)) for name in _MEDIUM[1::2]),
    *(Trial("ensembles", name, "quick", _THREE) for name in _SMALL[::2] + _MEDIUM[1::2]),
    *(Trial("soft attention", name, "quick", ("soft",)) for name in _MEDIUM[::4] + _PHONES[:2]),
    *(Trial("larger", name) for name in [_MEDIUM[2], _MEDIUM[7], "german-nouns"]),
    *(Trial("best effort", name, "best") for name in [*_SMALL[:5], "sigmorphon2021/eng_us"]),
]
