"""Given links and the phonetic prior steer the alignments, and nothing else."""

from dataclasses import replace

import pytest
from helpers import EDIT_DECODERS, doubling_links, plurals, resolved, spellings

from hardattn import RawDataset, Transducer, evaluate_links, explore, make_settings
from hardattn.analysis.teaching import Survey
from hardattn.dataset import select_rows
from hardattn.errors import DataError, SettingsError

SMALL = {"hidden_size": 24, "embedding_size": 12, "epochs": 6, "verbose": False}
# Edit distance would link the first symbols of each pair, or find a tie.
COGNATES = RawDataset(
    [word.split() for word in ("h a n t", "ə p a", "t a", "k u̯ o", "s t e r")],
    [word.split() for word in ("ɔ n d", "b e", "e d u", "ɡ a", "e ʃ t a ɾ")],
)


def fitted(data, **changes):
    return Transducer(make_settings(**SMALL | changes)).fit(data)


@pytest.mark.slow
@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("decoder", EDIT_DECODERS)
def test_a_few_given_links_set_the_convention_for_other_words(decoder, side):
    data, dev = spellings(200), spellings(60, seed=1)
    links = [doubling_links(word, side) for word in data.sources[:12]] + [None] * 188
    model = fitted(replace(data, links=links), decoder=decoder)
    gold = [doubling_links(word, side) for word in dev.sources]
    assert evaluate_links(model.links(dev.sources, dev.targets), gold).exact >= 0.95


def test_rows_without_links_train_the_same_model_as_no_links_at_all():
    data = plurals(30)
    plain, blank = (fitted(d, epochs=2) for d in (data, replace(data, links=[None] * 30)))
    assert plain.checkpoint.run == blank.checkpoint.run
    assert plain.history == blank.history
    linked = fitted(replace(data, links=[[]] + [None] * 29), epochs=2)
    assert linked.checkpoint.run.id != plain.checkpoint.run.id


def test_links_survive_hallucination_and_distillation():
    data = plurals(20)
    late = [[(s, s + 1) for s in range(len(word) - 1)] for word in data.sources]
    model = fitted(replace(data, links=late), teachers=2, epochs=20)
    assert model.settings.hallucination
    assert evaluate_links(model.links(data.sources, data.targets, data.features), late).exact > 0.8


def test_links_that_need_more_slots_are_refused_with_advice_that_works():
    data = RawDataset([["a"], ["a", "b"]], [["a"], list("axyzwb")], links=[None, [(0, 0), (1, 5)]])
    with pytest.raises(DataError, match=r"row 1: no path .* train with tau=5"):
        fitted(data, decoder="fixed", tau=2)
    for tau in (5, None):
        assert fitted(data, decoder="fixed", tau=tau).history[-1].train_unreachable == 0


def test_the_soft_decoder_says_that_it_has_no_alignments():
    with pytest.warns(UserWarning, match="links are ignored"):
        fitted(RawDataset([["a"]], [["b"]], links=[[(0, 0)]]), decoder="soft")
    with pytest.raises(SettingsError, match="alignment_prior"):
        make_settings(decoder="soft", alignment_prior="phonetic")


def test_links_given_for_hangul_syllables_keep_the_syllables():
    data = RawDataset([list("가다")], [list("간다")], links=[[(0, 0), (1, 1)]])
    assert fitted(data).links(data.sources, data.targets) == data.links
    with pytest.raises(DataError, match=r"row 0: .*split_hangul=False"):
        fitted(data, split_hangul=True)


@pytest.mark.parametrize("decoder", EDIT_DECODERS)
def test_the_prior_links_similar_sounds_in_the_model_itself(decoder, tmp_path):
    gold = [[(1, 0), (2, 1), (3, 2)], [(1, 0), (2, 1)], [(0, 1), (1, 2)]]
    pairs = select_rows(COGNATES, range(3))
    model = fitted(COGNATES, decoder=decoder, alignment_prior="phonetic", epochs=80)
    model.save(tmp_path / "model")
    model = Transducer.load(tmp_path / "model")
    assert model.links(pairs.sources, pairs.targets) == gold
    alone = model.from_checkpoint(
        model.checkpoint._replace(settings=replace(model.settings, alignment_prior=None))
    )
    assert alone.links(pairs.sources, pairs.targets) == gold
    # The prior is no part of the probabilities.
    assert (
        alone.score(pairs.sources, pairs.targets) == model.score(pairs.sources, pairs.targets)
    ).all()
    assert all(record.train_loss > 0 for record in model.history)


def pairs_in(text):
    return RawDataset(*zip(*(map(list, pair.split(">")) for pair in text.split()), strict=True))


RELATED = pairs_in("ˈvasɐ>ˈwɔːtə tsʊŋə>tʰʌŋ hant>hænd ʃtaɪn>stəʊn")


@pytest.mark.parametrize(
    ("data", "changes", "prior"),
    [
        (RELATED, {}, "phonetic"),
        (pairs_in("taŋata>kanaka laŋi>lani ika>iʔa"), {}, "phonetic"),
        (RELATED, {"alignment_prior": None}, None),
        (RELATED, {"decoder": "soft"}, None),
        (replace(RELATED, features=[["PL"]] * 4), {}, None),
        (pairs_in("casa>kaːza cena>tʃeːna"), {}, None),  # spelling to sound
        (pairs_in("kaːza>casa tʃeːna>cena"), {}, None),  # sound to spelling
        (pairs_in("gəlmək>ɟælmæc çörək>tʃœɾæc şəhər>ʃæhæɾ əl>æl"), {}, None),  # a spelling with ə
        (pairs_in("vnd>und seyn>sein vber>über"), {}, None),
        (pairs_in("dɒɡ>dɒɡz wɪʃ>wɪʃɪz naɪf>naɪvz fʊt>fiːt"), {}, None),  # plurals without tags
    ],
)
def test_only_related_words_in_ipa_get_the_prior_by_default(tmp_path, data, changes, prior):
    assert resolved(tmp_path, data, use_features=None, **changes).alignment_prior == prior


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_prior_that_fit_chose_is_saved_and_draws_no_warning(tmp_path):
    fitted(RELATED, epochs=1, lr=1e-6).save(tmp_path / "model")
    model = Transducer.load(tmp_path / "model")
    assert model.settings.alignment_prior == "phonetic"
    assert model.links(["ta"], ["ədə"]) == [[(0, 1), (1, 2)]]


def test_the_explorer_shows_the_links_of_the_prior_and_says_when_the_lattice_differs():
    model = fitted(COGNATES, alignment_prior="phonetic", epochs=1, lr=1e-6)
    source, target = ["t", "a"], ["a", "d", "e"]
    explorer = explore(model, source, target)
    assert [explorer.links] == model.links([source], [target]) == [[(0, 1), (1, 2)]]
    assert "follow the phonetic prior" in explorer._view.trace["notes"][0]


def test_unknown_symbols_get_one_warning():
    data = RawDataset([["ж", "a"]] * 3, [["AA1", "a"]] * 3)
    with pytest.warns(UserWarning, match=r"2 of the 3 symbols.*\['AA1', 'ж'\]") as caught:
        fitted(data, alignment_prior="phonetic", teachers=2)
    assert len(caught) == 1


def test_a_network_that_prefers_other_links_does_not_overrule_the_prior():
    data = RawDataset([["t", "a"]], [["a", "d", "e"]], links=[[(1, 0)]])
    taught = fitted(data, alignment_prior=None, epochs=40, lr=0.05)
    assert taught.links(data.sources, data.targets) == data.links
    settings = replace(taught.settings, alignment_prior="phonetic")
    model = taught.from_checkpoint(taught.checkpoint._replace(settings=settings))
    assert model.links(data.sources, data.targets) == [[(0, 1), (1, 2)]]


def test_given_links_overrule_the_prior_even_at_a_boundary():
    data = RawDataset([["a", "_", "b"]], [["a", "h", "b"]], links=[[(0, 0), (1, 1), (2, 2)]])
    model = fitted(data, alignment_prior="phonetic", epochs=1)
    assert model.links(data.sources, data.targets) == data.links


def test_the_pairs_worth_a_look_are_those_that_the_prior_doubts():
    data = RawDataset([list("pat"), list("atta")], [list("pat"), list("ata")])
    model = fitted(data, alignment_prior="phonetic", epochs=1)
    first, second = Survey(model, data, None).doubts
    assert (first.row, first.symbols) == (1, ("t", "t"))
    assert first.probability < 0.8 < second.probability
