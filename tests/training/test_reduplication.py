"""The pointer turns itself on, and repeats what training never showed."""

import random
from itertools import product

import pytest
from helpers import plurals, resolved, spellings

from hardattn import Action, Ensemble, RawDataset, Transducer, load_corpus, make_settings
from hardattn.analysis.quantities import pointer_shares
from hardattn.training.reduplication import repeats_stretches

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed")


def paradigms(inflect, stems=30, other_cells=1):
    """Random stems, with one cell that `inflect` fills and some with suffixes."""
    rng, syllables = random.Random(0), list(map("".join, product("bdgklmprst", "aeiou")))
    rows = []
    for _ in range(stems):
        stem = "".join(rng.choices(syllables, k=rng.randint(2, 3)))
        rows.append((stem, inflect(stem), "PL"))
        rows += [(stem, stem + syllables[cell], f"C{cell}") for cell in range(other_cells)]
    return RawDataset(*zip(*((list(x), list(t), [tag]) for x, t, tag in rows), strict=True))


FIRST_SYLLABLE = paradigms(lambda stem: stem[:2] + stem, stems=60)


@pytest.mark.parametrize("other_cells", [0, 20])
@pytest.mark.parametrize(
    ("inflect", "repeats"),
    [
        (lambda stem: stem[:2] + stem, True),
        (lambda stem: stem + stem[-2:], True),
        (lambda stem: f"{stem}-{stem}", True),
        (lambda stem: stem[0] + "um" + stem[1] + stem, True),
        (lambda stem: stem[0] + "e" + stem, True),
        (lambda stem: "ka" + stem + "le", False),
        (lambda stem: stem[0] + stem + stem[-1], False),  # Copy can double a symbol.
        (lambda stem: stem[-2:] + stem[:-2], False),
    ],
)
def test_copies_are_told_from_affixes(inflect, repeats, other_cells):
    assert repeats_stretches(paradigms(inflect, other_cells=other_cells)) == repeats


def test_other_data_gets_no_pointer():
    empty = RawDataset([[], ["a"]], [["a"], []])
    for data in plurals(200), spellings(200), load_corpus("german-nouns").dev, empty:
        assert not repeats_stretches(data)


def test_only_a_decoder_that_can_point_and_may_copy_gets_a_pointer(tmp_path):
    data = paradigms(lambda stem: stem + stem)
    assert resolved(tmp_path, data).pointer
    for changes in {"pointer": False}, {"allow_copy": False}, {"decoder": "lstm"}:
        assert not resolved(tmp_path, data, **changes).pointer
    with pytest.raises(ValueError, match="needs the autoregressive decoder"):
        make_settings(decoder="soft", pointer=True)


@pytest.fixture(scope="module")
def model():
    settings = make_settings(effort="quick", hidden_size=32, epochs=25, verbose=False)
    return Transducer(settings).fit(FIRST_SYLLABLE)


def answers(model, sources):
    return ["".join(each.prediction) for each in model.predict(sources, ["PL"] * len(sources))]


def test_unseen_symbols_are_repeated_by_every_way_of_answering(model, tmp_path):
    model.save(tmp_path / "model.safetensors")
    for each in model, Transducer.load(tmp_path / "model.safetensors"), Ensemble([model, model]):
        assert answers(each, ["ŋakilo", "zupa"]) == ["ŋaŋakilo", "zuzupa"]
    [[best, _]] = model.nbest(["ŋakilo"], ["PL"], n=2)
    assert "".join(best.prediction) == "ŋaŋakilo"
    assert best.log_prob == pytest.approx(
        model.score(["ŋakilo"], ["ŋaŋakilo"], ["PL"])[0], abs=1e-4
    )


def test_an_insertion_points_at_the_symbol_that_it_writes(model):
    pair = list("ŋakilo"), list("ŋaŋakilo"), ["PL"]
    inserted = model.lattice(*pair).posterior[..., Action.INSERTION, None]
    by_position = (inserted * pointer_shares(model, *pair)).sum(axis=(0, 1))
    assert by_position[2] > 0.5
    assert by_position[[0, *range(3, 8)]].sum() < 0.1


def test_fine_tuning_learns_an_exception_and_keeps_the_pattern(model, monkeypatch):
    monkeypatch.setattr("hardattn.training.fine_tuning.recipe._FEWEST_STEPS", 30)
    data = RawDataset([list("bado")], [list("babadoñ")], [["PL"]])
    tuned = model.fine_tune(data, replay=FIRST_SYLLABLE)
    assert answers(tuned, ["bado", "ŋakilu", "temi"]) == ["babadoñ", "ŋaŋakilu", "tetemi"]
