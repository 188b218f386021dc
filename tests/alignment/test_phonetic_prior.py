"""The prior classes sounds by their structure, and aligns words as linguists do."""

import pytest

from hardattn.alignment.phonetic_prior import prior_arcs
from hardattn.alignment.sounds import Manner, sound_of
from hardattn.data.aligned import links_between
from hardattn.lattice import kernel
from hardattn.lattice.actions import as_actions
from hardattn.lattice.links import links_of_path


@pytest.mark.parametrize(
    ("manner", "symbols"),
    [
        (Manner.PLOSIVE, "t ˈtʰ kʷʼ ⁿd mb th k͡p ʔ"),
        (Manner.AFFRICATE, "tʃ dʒ ʈ͡ʂ ʧ tsʰ ˈt͡sʲ pf tɕ"),
        (Manner.FRICATIVE, "ç c\u0327 ʃː"),
        (Manner.NASAL, "n̩ ŋ̍ m̥"),
        (Manner.LIQUID, "r̩ l̩ ɫ"),
        (Manner.GLIDE, "j u̯ i/j"),
        (Manner.VOWEL, "a⁵⁵ a˥˩ a55 ã aɪ̯ ja a: ˈɛː"),
        (Manner.TONE, "⁵⁵ ˥˩ 214"),
        (Manner.BOUNDARY, "_ # +"),
        (Manner.MARK, "ː ˈ ʰ \u0303"),
        (Manner.UNKNOWN, "AA1 SH ж 字 ? word-final"),
    ],
)
def test_a_symbol_is_classed_by_its_structure(manner, symbols):
    assert {s: sound_of(s).manner for s in symbols.split()} == dict.fromkeys(
        symbols.split(), manner
    )


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("h a n t - - - - -", "h a n t ʃ u h ə n"),  # A short word stays together in a compound.
        ("- - - - - t a k", "m ɪ t a s t a x"),
        ("ə n _ h œy s", "- - - h u s"),
        ("a _ - b a", "a - h b a"),  # A boundary has no link with a sound.
        ("d e _ m a n", "d ə + m ɔ n"),
        ("v - l̩ k", "v o l k"),
        ("l a x - n̩", "l a x ə n"),
        ("s a n ⁵⁵", "s ã - ³³"),
        ("m a - ⁵⁵", "m a ʔ -"),
    ],
)
def test_the_prior_aligns_as_a_linguist_would(above, below):
    source, target = ([s for s in row.split() if s != "-"] for row in (above, below))
    path = as_actions(kernel.best_path(prior_arcs(source, target)))
    assert links_of_path(path) == links_between(above.split(), below.split(), "")


@pytest.mark.parametrize("pair", [("", ""), ("a", ""), ("", "a")])
def test_an_empty_word_has_a_path_without_links(pair):
    path = as_actions(kernel.best_path(prior_arcs(*pair)))
    assert path
    assert links_of_path(path) == []
