"""Given links restrict a lattice to exactly the paths that spell them."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
import torch
from enumeration import all_paths
from helpers import EDIT_DECODERS, random_model
from hypothesis import given
from hypothesis import strategies as st

from hardattn import Action, RawDataset, evaluate_links
from hardattn.alignment.guidance import guided_examples
from hardattn.errors import DataError
from hardattn.lattice.links import aligned_columns, link_mask, links_of_path
from hardattn.models.inputs import collate

PAIRS = [("ab", "ab"), ("aa", "a"), ("a", "aab"), ("ba", "aa"), ("", "a"), ("ab", "")]


def spelt(path, m):
    """The links of an enumerated path: each source symbol's first copy or substitution."""
    first = {}
    for i, j, _, action in path:
        if action in (1, 2, 3) and 1 <= i <= m:
            first.setdefault(i - 1, j)
    return tuple(first.items())


@pytest.mark.parametrize("prior", [None, "phonetic"])
@pytest.mark.parametrize("decoder", EDIT_DECODERS)
def test_the_restricted_loss_equals_enumeration(tmp_path, decoder, prior):
    model = random_model(tmp_path, decoder=decoder, alignment_prior=prior)
    rows, expected = [], []
    for source, target in PAIRS:
        policy = model.lattice(source, target, ["X"]).policy
        by_links = defaultdict(float)
        for probability, path in all_paths(source, target, policy, decoder == "autoregressive"):
            by_links[spelt(path, len(source))] += probability
        rows += [(list(source), list(target), ["X"], links) for links in by_links]
        expected += by_links.values()
    *columns, links = zip(*rows, strict=True)
    network = model.network
    examples = guided_examples(RawDataset(*columns, links=links), network, model.settings)
    log_probs = network(collate(examples, network.device))
    assert len(expected) > 20
    np.testing.assert_allclose(log_probs.exp().detach(), expected, rtol=1e-9)

    # The gradient is that of the restricted sum, too.
    bias = network.head.output.bias
    [gradient] = torch.autograd.grad(log_probs[3], bias)
    with torch.no_grad():
        bias[0] += 1e-6
        slope = (network(collate(examples, network.device))[3] - log_probs[3]) / 1e-6
    assert gradient[0].item() == pytest.approx(slope.item(), abs=1e-4)


@given(st.text("ab", max_size=3), st.text("ab", max_size=3), st.randoms())
def test_a_mask_keeps_a_path_exactly_if_it_spells_the_links(source, target, random):
    m, n = len(source), len(target)
    paths = [path for _, path in all_paths(source, target, np.ones((m + 2, n + 1, 1, 5)), True)]
    links = list(spelt(random.choice(paths), m))
    mask = link_mask(links, m, n)
    for path in paths:
        own = links_of_path([Action(action) for *_, action in path])
        assert own == list(spelt(path, m))
        assert (own == links) == all(mask[i, j, action] > -math.inf for i, j, _, action in path)


def test_columns_put_deletions_before_insertions():
    assert aligned_columns([(1, 1)], 3, 2) == [(0, None), (None, 0), (1, 1), (2, None)]


@pytest.mark.parametrize(
    ("links", "message"),
    [
        ([(0, 1), (1, 0)], "cross"),
        ([(0, 0), (0, 1)], "repeat"),
        ([(0, 0), (1, 0)], "repeat"),
        ([(0, 0), (0, 0)], "repeat"),
        ([(2, 0)], "outside the pair"),
        ([(0, -1)], "outside the pair"),
        ([(0.5, 1)], "pairs of whole numbers"),
        ("0-0", "pairs of whole numbers"),
        ((0, 1), "pairs of whole numbers"),
    ],
)
def test_bad_links_get_an_error_that_names_the_row(links, message):
    with pytest.raises(DataError, match=f"row 1: .*{message}"):
        RawDataset([["a", "b"]] * 2, [["a", "b"]] * 2, links=[None, links])


def test_links_need_targets_and_an_entry_for_each_row():
    data = RawDataset([["a", "b"]], [["a", "b"]], links=[np.array([[1, 1], [0, 0]])])
    assert data.links == [[(0, 0), (1, 1)]]
    for change in ({"targets": None}, {"links": [None, None]}):
        with pytest.raises(DataError, match="links needs targets, and one entry for each"):
            replace(data, **change)


def test_links_are_scored_over_the_rows_that_have_gold_links():
    found = [[(0, 0), (1, 1)], [(0, 0), (1, 1)], None, [(5, 5)], []]
    gold = [[(0, 0), (1, 1)], [(0, 0), (2, 1), (3, 2)], [(0, 0)], None, []]
    scores = evaluate_links(found, gold)
    assert (scores.exact, scores.precision, scores.recall, scores.f1, scores.count) == (
        (2 / 4, 3 / 4, 3 / 6, 6 / 10, 4)
    )
    with pytest.raises(DataError, match="4 rows of found links but 5"):
        evaluate_links(found[1:], gold)
    with pytest.raises(DataError, match="gold has no links"):
        evaluate_links(found, None)
