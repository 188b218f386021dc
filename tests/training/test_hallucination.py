import numpy as np
import pytest
from helpers import plurals, resolved, tiny_settings

from hardattn import RawDataset, Transducer, load_corpus
from hardattn.text.vowels import likely_vowels
from hardattn.training.hallucination import StemHallucinator

STEMS = ["balod", "dakul", "lubak", "kodab", "bulad", "dolak"]
DATA = RawDataset(
    [list(stem) for stem in STEMS], [list(f"ge{stem}t") for stem in STEMS], [["PST"]] * len(STEMS)
)


def test_vowels_are_told_from_consonants_without_knowing_the_script():
    assert likely_vowels(DATA.sources) == set("aou")
    vowels = likely_vowels(load_corpus("german-nouns").train.sources[::20])
    assert set("aeiou") <= vowels
    assert not vowels & set("nrlt")
    assert likely_vowels([[], ["a"]]) == set()


def test_only_the_consonants_inside_a_stem_change_and_alike_on_both_sides():
    made_up = StemHallucinator(DATA).redraw(1.0, np.random.default_rng(0))
    assert made_up.sources != DATA.sources == [list(stem) for stem in STEMS]
    for stem, source, target in zip(STEMS, made_up.sources, made_up.targets, strict=True):
        assert target == ["g", "e", *source, "t"]
        assert (source[1], source[3:]) == (stem[1], list(stem[3:]))
        assert {source[0], source[2]} <= set("bdkl")


@pytest.mark.parametrize("lemmatising", [False, True])
@pytest.mark.parametrize(
    "inflect",
    [
        lambda stem: stem[:2] + stem,
        lambda stem: stem[0] + "um" + stem[1] + stem,
        lambda stem: stem + "-" + stem,
        lambda stem: stem + stem[2:],
        lambda stem: "ka" + stem[:2] + stem,  # This k is a prefix, though some stems have one too.
    ],
)
def test_a_reduplicated_form_still_fits_its_redrawn_stem(inflect, lemmatising):
    step = -1 if lemmatising else 1
    sides = [list(map(list, STEMS)), [list(inflect(stem)) for stem in STEMS]]
    hallucinator, stems = StemHallucinator(RawDataset(*sides[::step])), set()
    for seed in range(10):
        made_up = hallucinator.redraw(1.0, np.random.default_rng(seed))
        for stem, form in zip(*[made_up.sources, made_up.targets][::step], strict=True):
            assert "".join(form) == inflect("".join(stem))
            stems.add("".join(stem))
    assert len(stems) > len(STEMS)


def test_pairs_with_no_stem_in_common_stay_as_they_are():
    data = RawDataset([list("go"), list("bad")], [list("went"), ["B", "AE1", "D"]])
    assert StemHallucinator(data).redraw(1.0, np.random.default_rng(0)) == data


@pytest.mark.parametrize(
    ("pairs", "changes", "used"),
    [
        (100, {}, True),
        (100, {"use_features": False}, False),
        (100, {"symbol_dropout": 0.1}, True),
        (1000, {}, False),
    ],
)
def test_by_default_only_small_inflection_data_gets_made_up_stems(tmp_path, pairs, changes, used):
    assert bool(resolved(tmp_path, plurals(pairs), **changes).hallucination) == used


def test_training_reads_the_made_up_stems(tmp_path):
    losses = [
        Transducer(tiny_settings(tmp_path, hallucination=share, overwrite=True))
        .fit(DATA)
        .history[0]
        .train_loss
        for share in (0.0, 1.0, 1.0)
    ]
    assert losses[0] != losses[1] == losses[2]
