"""Beam search and ensembles, against scoring every string. Random weights, in float64."""

from itertools import product

import numpy as np
import pytest
from helpers import DECODERS, ROOT, random_model, replay, with_settings
from numpy.testing import assert_allclose

from hardattn import Ensemble, RawDataset, Transducer
from hardattn.ensemble import load_any
from hardattn.models.inputs import collate
from hardattn.models.prefixes import Candidates

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed", "ignore:.*were cut at")

LIMIT = 4
SOURCES = ["", "a", "ba", "ubu"]  # the models know a and b
OTHER_ALPHABET = RawDataset([["a", "c"]], [["c", "a"]], [["X"]])


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    def make(decoder, **changes):
        folder = tmp_path_factory.mktemp(decoder)
        return random_model(
            folder, spread=0.3, decoder=decoder, max_decoding_length=LIMIT, **changes
        )

    models = {decoder: make(decoder, features_pooling="multihead") for decoder in DECODERS}
    return models | {
        "one-slot": make("fixed", tau=1, enforce_copy=True),
        "no-copy": make("autoregressive", allow_copy=False),
        "pointer": make("autoregressive", pointer=True),
        "other-alphabet": make("position", use_features=False, data=OTHER_ALPHABET),
    }


@pytest.fixture(scope="module", params=[*DECODERS, "one-slot", "no-copy", "pointer", "ensemble"])
def model(request, members):
    return members.get(request.param) or Ensemble(members.values())


def every_string(model, source, limit=LIMIT):
    """The reachable strings up to the limit and their scores, best first."""
    alphabet = sorted({*"abc", *source})
    strings = [list(t) for n in range(limit + 1) for t in product(alphabet, repeat=n)]
    scores = model.score([source] * len(strings), strings, ["X;Y"] * len(strings))
    order = [row for row in np.argsort(-scores) if np.isfinite(scores[row])]
    return [strings[row] for row in order], scores[order]


@pytest.mark.parametrize("source", SOURCES)
def test_a_wide_beam_ranks_as_scoring_every_string_does(model, source):
    strings, scores = every_string(model, source)
    [found] = model.nbest([source], ["X;Y"], n=1000)
    assert [h.prediction for h in found] == strings
    assert_allclose([h.log_prob for h in found], scores, rtol=0, atol=1e-9)


@pytest.mark.parametrize("decoder", DECODERS)
def test_short_strings_and_the_prefixes_beyond_them_sum_to_one(members, decoder):
    model = members[decoder]
    _, [(network, examples)] = model.encode(["ba"], None, ["X;Y"])
    network.requires_grad_(False)
    prefixes = network.start_prefixes(
        collate(examples, network.device),
        Candidates(np.array(network.vocabularies.target.ids("ab")), np.array([[0, 1, 0, 0]])),
    )
    for length in range(LIMIT):
        _, masses = prefixes.score()
        total = np.exp(every_string(model, "ba", length)[1]).sum() + np.exp(masses).sum()
        assert_allclose(total, 1, rtol=0, atol=1e-9)
        prefixes.extend(*np.isfinite(masses).nonzero())


@pytest.mark.parametrize("width", [1, 2, 5])
def test_a_certified_rank_is_the_true_rank_even_beyond_the_limit(model, width):
    for source, found in zip(
        SOURCES, model.nbest(SOURCES, ["X;Y"] * 4, n=width, num_beams=width), strict=True
    ):
        strings, scores = every_string(model, source, LIMIT + 1)
        for rank, hypothesis in enumerate(found):
            exact = scores[strings.index(hypothesis.prediction)]
            assert hypothesis.log_prob == pytest.approx(exact, abs=1e-9)
            assert not hypothesis.certified or hypothesis.prediction == strings[rank]
            assert not (hypothesis.certified and hypothesis.truncated)


def test_a_wider_beam_certifies_what_a_narrow_one_cannot(members):
    model = with_settings(members["position"], max_decoding_length=None)
    narrow, wide = (model.nbest(["abba"], ["X"], n=3, num_beams=k)[0] for k in (3, 500))
    assert not all(h.certified for h in narrow)
    assert all(h.certified for h in wide)


@pytest.mark.parametrize("name", [*DECODERS[:-1], "one-slot", "no-copy"])
def test_each_hypothesis_has_its_best_alignment(members, name):
    model = members[name]
    for source, found in zip(SOURCES, model.nbest(SOURCES, ["X"] * 4, n=12), strict=True):
        targets = [h.prediction for h in found]
        best = model.align([source] * len(found), targets, ["X"] * len(found))
        assert [h.alignment for h in found] == best
        assert [replay(h.alignment) for h in found] == [(list(source), t) for t in targets]


def test_a_word_decodes_the_same_alone_and_beside_a_long_word(model):
    sources, tags = ["abvbabbaab" * 3, *SOURCES], ["X;Y;Z;X", "X", "", "Y;Z", "Z"]
    together = zip(model.nbest(sources, tags), model.predict(sources, tags), strict=True)
    for source, tag, (ranked, predicted) in zip(sources, tags, together, strict=True):
        [alone] = model.nbest([source], [tag])
        assert [h._replace(log_prob=pytest.approx(h.log_prob)) for h in alone] == ranked
        assert model.predict([source], [tag]) == [predicted]


@pytest.mark.parametrize("decoder", DECODERS)
def test_predict_with_beam_search_gives_the_top_of_the_list(members, decoder):
    model = with_settings(members[decoder], beam_search=True, num_beams=50)
    best = [every_string(model, source)[0][0] for source in SOURCES]
    assert [p.prediction for p in model.predict(SOURCES, ["X;Y"] * 4)] == best


def test_an_ensemble_is_the_mean_and_aligns_by_its_most_convinced_member(members):
    models = [members[name] for name in ("autoregressive", "lstm", "other-alphabet")]
    [found] = Ensemble(models).nbest(["ab"], ["X"], n=30)
    pairs = ["ab"] * len(found), [h.prediction for h in found], ["X"] * len(found)
    scores = np.array([model.score(*pairs) for model in models])
    assert_allclose(np.exp([h.log_prob for h in found]), np.exp(scores).mean(axis=0))
    assert len(set(scores.argmax(axis=0))) > 1
    alignments = [model.align(*pairs) for model in models]
    assert [h.alignment for h in found] == [
        alignments[m][n] for n, m in enumerate(scores.argmax(0))
    ]


def test_an_ensemble_saves_and_loads(members, tmp_path):
    ensemble, path = Ensemble([*members.values(), members["fixed"]]), tmp_path / "all.safetensors"
    ensemble.save(path)
    loaded = Ensemble.load(path)
    assert [m.settings for m in loaded.models] == [m.settings for m in ensemble.models]
    assert isinstance(load_any(path), Ensemble)
    for saved, again in zip(ensemble.models, loaded.models, strict=True):
        assert again.score(["ab"], ["a"], ["X"]) == Transducer.from_checkpoint(
            saved.checkpoint
        ).score(["ab"], ["a"], ["X"])
    with pytest.raises(ValueError, match=r"open it with Ensemble\.load"):
        Transducer.load(path)
    with pytest.raises(FileExistsError):
        Ensemble([members["lstm"]]).save(path)


def test_bad_requests_are_refused_and_empty_ones_are_fine(members):
    model = members["lstm"]
    assert model.nbest([]) == Ensemble([model]).predict([]) == []
    for call, message in [
        (lambda: model.nbest(["a"], ["X"], n=0), "n must be a whole number"),
        (lambda: model.nbest(["a"], ["X"], num_beams=0), "num_beams must be"),
        (lambda: Ensemble([]), "list of trained Transducers"),
        (lambda: Ensemble(model), "list of trained Transducers"),
        (lambda: Ensemble([Transducer(model.settings)]), "untrained"),
        (lambda: Ensemble([model, with_settings(model, split_hangul=True)]), "split_hangul"),
        (lambda: Ensemble([members["other-alphabet"], model]).predict(["a"]), "no features"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize("decoder", ["autoregressive", "fixed", "position", "lstm", "soft"])
def test_search_answers_although_the_probabilities_underflow(decoder):
    model = Transducer.load(ROOT / f"tests/saved_models/v3/{decoder}.safetensors")
    source = "abdlo" * 100
    [found] = model.nbest([source], [["N"]])
    exact = model.score([source] * 5, [h.prediction for h in found], [["N"]] * 5)
    assert_allclose([h.log_prob for h in found], exact, rtol=1e-4)
    [best] = with_settings(model, beam_search=True).predict([source], [["N"]])
    assert best.prediction == found[0].prediction


@pytest.mark.parametrize("decoder", DECODERS)
def test_search_answers_with_huge_weights(tmp_path, decoder):
    model = random_model(tmp_path, spread=300, decoder=decoder, max_decoding_length=LIMIT)
    assert all(model.nbest(["abba" * 5, ""], ["X", "Y"], n=1))
