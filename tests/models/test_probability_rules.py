"""The four rules that make the network a probability model, on random weights in float64."""

from itertools import product

import numpy as np
import pytest
import torch
from enumeration import all_paths, arc_posteriors
from helpers import EDIT_DECODERS, POOLINGS, random_model, replay
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from hardattn import Action
from hardattn.models.inputs import collate

pytestmark = pytest.mark.filterwarnings("ignore:Training never showed", "ignore:.*were cut at")

OPTIONS = [
    {"use_features": False, "hidden_layers": 2, "enforce_copy": True},
    {"allow_copy": False},
    {"features_pooling": "multihead", "features_num_layers": 1},
]
VARIANTS = [
    {"use_features": False},
    *({"features_pooling": p, "features_num_layers": n % 3} for n, p in enumerate(POOLINGS[:-1])),
    *({"decoder": d} | options for d in EDIT_DECODERS for options in OPTIONS),
    *({"pointer": True} | options for options in OPTIONS),
    {"decoder": "fixed", "tau": 1},
    {"decoder": "fixed", "tau": 2, "features_pooling": "mlp"},
    {"decoder": "position", "max_targets_per_symbol": 2, "features_pooling": "dot"},
    {"decoder": "lstm", "max_targets_per_symbol": 6, "features_pooling": "max"},
]
# The models know a and b, and the tags X, Y and Z.
words = st.lists(st.sampled_from("abuv"), max_size=3)
tags = st.lists(st.sampled_from("XYZW"), max_size=3)
few = settings(max_examples=10)


@pytest.fixture(scope="module", params=VARIANTS, ids=lambda v: "-".join(map(str, v.values())))
def model(request, tmp_path_factory):
    return random_model(tmp_path_factory.mktemp("rules"), max_decoding_length=9, **request.param)


@few
@given(words, tags)
@example([], [])
def test_the_probabilities_of_all_targets_sum_to_one(model, source, features):
    """Targets of up to two symbols, plus the mass of all three-symbol prefixes."""
    alphabet = sorted({"a", "b", *source})
    targets = [list(t) for n in range(3) for t in product(alphabet, repeat=n)]
    total = np.exp(model.score([source] * len(targets), targets, [features] * len(targets))).sum()
    for prefix in product(alphabet, repeat=3):
        lattice = model.lattice(source, prefix, features)
        total += np.exp(lattice.log_forward[:-1, 2, :, None] + lattice.arcs[:, 2, :, 1:]).sum()
    assert_allclose(total, 1, rtol=0, atol=1e-9)


@few
@given(words, words, tags)
@example(["a", "b"], ["a", "b"], ["X"])
def test_forbidden_actions_have_no_probability(model, source, target, features):
    policy, last = model.lattice(source, target, features).policy, model.settings.slots
    assert policy.shape[2] == min(len(target) + 1, last or 1)
    for i, symbol in enumerate([None, *source, None]):
        for j, wanted in enumerate([*target, None]):
            can_copy = symbol is not None and model.settings.allow_copy
            must_copy = model.settings.enforce_copy and wanted == symbol
            can_name = wanted in ("a", "b") and not must_copy
            can_point = model.settings.pointer and wanted in source and not must_copy
            for q, chances in enumerate(policy[i, j]):
                stays = [can_copy, can_name or can_point] if q + 1 != last else [False, False]
                assert list(chances > 0) == [True, can_copy, can_name, *stays]


@few
@given(st.lists(st.tuples(words, words, tags), min_size=1, max_size=4))
@example([([], [], [])])
def test_a_pair_does_not_depend_on_its_batch(model, rows):
    rows = [(list("abbaabab"), list("babababbab"), list("XYZXY")), *rows]
    sources, targets, features = zip(*rows, strict=True)
    alone = [model.score([s], [t], [f])[0] for s, t, f in rows]
    assert_allclose(model.score(sources, targets, features), alone, rtol=0, atol=1e-9)
    assert model.align(sources, targets, features) == [
        model.align([s], [t], [f])[0] for s, t, f in rows
    ]
    assert model.predict(sources, features) == [model.predict([s], [f])[0] for s, _, f in rows]


@few
@given(words, words, tags)
@example(["u"], ["u"], [])
@example(["u"], ["v"], [])
@example(["u", "v", "u"], ["v", "u", "v"], [])
def test_unseen_symbols_are_only_reached_by_copying_themselves(model, source, target, features):
    unseen = [symbol for symbol in target if symbol in "uv"]
    position, reachable = 0, not unseen or model.settings.allow_copy
    for symbol in unseen:
        reachable = reachable and symbol in source[position:]
        position = source.index(symbol, position) if reachable else 0
    if model.settings.pointer:  # It reaches the source's symbols in any order.
        reachable = set(unseen) <= set(source)
    [score] = model.score([source], [target], [features])
    [alignment] = model.align([source], [target], [features])
    if not reachable:
        assert (score, alignment) == (-np.inf, None)
    elif (model.settings.slots or 3) >= len(target):
        assert -np.inf < score < 0
        assert replay(alignment) == (source, target)


@few
@given(words, words, tags)
def test_score_lattice_and_align_agree_with_enumeration(model, source, target, features):
    lattice = model.lattice(source, target, features)
    paths = all_paths(source, target, lattice.policy, model.settings.autoregressive)
    total = sum(p for p, _ in paths)
    if total:
        assert_allclose(lattice.posterior, arc_posteriors(paths, lattice.policy.shape).sum(axis=2))
    scores = [model.score([source], [target], [features])[0], lattice.log_prob]
    assert_allclose(np.exp(scores), total, rtol=1e-9)
    best = lattice.best_path()
    assert model.align([source], [target], [features]) == [best and best.alignment]


@few
@given(words, tags)
def test_greedy_decoding_takes_the_top_action_of_the_policy_that_is_scored(model, source, features):
    [(prediction, alignment)] = model.predict([source], [features])
    assert replay(alignment) == (source, prediction)
    j, symbols = 0, {"a", "b", *source}
    for i, position in enumerate(alignment):
        for count, action in enumerate(position.actions):
            q = 0 if model.settings.autoregressive else count
            if j == model.settings.max_decoding_length:
                return
            rivals = [model.lattice(source, [*prediction[:j], c], features) for c in symbols]
            taken = model.lattice(source, prediction, features).policy[i, j, q, action]
            assert taken == pytest.approx(max(rival.policy[i, j, q].max() for rival in rivals))
            j += action.writes


def test_an_unreachable_pair_adds_no_gradient_and_no_nan(model):
    def gradient(targets):
        _, [(network, examples)] = model.encode(
            ["ab"] * len(targets), targets, ["X;Y"] * len(targets)
        )
        log_probs = network(collate(examples, torch.device("cpu")))
        gradients = torch.autograd.grad(log_probs.sum(), list(model.network.parameters()))
        return torch.cat([g.flatten() for g in gradients])

    alone = gradient([["b"]])
    assert alone.abs().sum() > 0
    assert torch.allclose(gradient([["b"], ["u"]]), alone, atol=1e-9)


@pytest.mark.parametrize("pooling", POOLINGS)
@pytest.mark.parametrize("layers", [0, 1])
@pytest.mark.parametrize("decoder", ["autoregressive", "position", "soft"])
def test_tags_matter_and_their_order_only_to_a_feature_lstm(tmp_path, decoder, pooling, layers):
    model = random_model(
        tmp_path, decoder=decoder, features_pooling=pooling, features_num_layers=layers
    )
    features = [["X", "Y"], ["Y", "X"], ["X", "Z"], ["X", "Y", "Y"]]
    base, swapped, other, repeated = model.score([["a"]] * 4, [["b"]] * 4, features)
    assert (abs(base - swapped) < 1e-9) == (layers == 0)
    assert min(abs(base - other), abs(base - repeated)) > 1e-6


def test_the_policy_does_not_see_the_rest_of_the_target(model):
    one, other = (model.lattice(["a"], target, ["X"]).policy for target in (["a", "a"], ["a", "b"]))
    untargeted = [Action.DELETE, Action.COPY_SHIFT, Action.COPY]
    assert_allclose(one[:, :2][..., untargeted], other[:, :2][..., untargeted], atol=1e-12)
    if model.settings.autoregressive:
        assert not np.allclose(one[:, 2], other[:, 2])
    else:
        assert_allclose(one[:, 0][..., untargeted], other[:, 2][..., untargeted], atol=1e-12)
