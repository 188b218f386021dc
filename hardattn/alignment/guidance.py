"""Steer training toward the alignments that the user wants, by given links or by a prior.

Guidance is a log-weight on each arc of a training pair. It changes the loss, but never the policy,
so the model remains a distribution over targets.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from hardattn.alignment.conventions import Conventions, learn_conventions
from hardattn.alignment.phonetic_prior import is_mostly_known, prior_arcs
from hardattn.dataset import Links, RawDataset, linked_rows, place_of, select_rows
from hardattn.errors import DataError, warn
from hardattn.lattice import kernel
from hardattn.lattice.actions import as_actions
from hardattn.lattice.links import LINKING, link_bonus, link_mask, links_of_path
from hardattn.models.edit_network import as_edit_network
from hardattn.models.inputs import Example, collate, encode_rows
from hardattn.models.network import Network
from hardattn.models.slots import slots_for_links
from hardattn.search.scoring import score_pairs
from hardattn.settings import Settings
from hardattn.text.vowels import likely_vowels

# An arc that departs from the prior's links costs this much. No preference of the network outweighs
# it, yet a target stays reachable if the decoder has too few slots for those links.
_DEPARTURE_COST = 100.0
_DEPARTURE_COST_IN_UNKNOWN_WORDS = 1.0
# Conventions are learnt from at most this many lattice cells, since more rows need no such help.
_MOST_CELLS = 40_000
# Rows with given links are repeated until they number this share of the other rows.
_LINKED_SHARE, _MOST_REPEATS = 0.25, 50


def guided_examples(
    data: RawDataset, network: Network, settings: Settings, conventions: Sequence[Conventions] = ()
) -> list[Example]:
    """Encode rows with their guidance: their given links, or else the prior and the conventions."""
    examples, given = encode_rows(data, network.vocabularies), _given_links(data, settings)
    for row, (source, target) in enumerate(zip(data.sources, data.gold_targets, strict=True)):
        if row in given:
            guidance = link_mask(given[row], len(source), len(target))
        elif settings.alignment_prior:
            arcs = adjusted_prior(source, target, examples[row], conventions)
            links = links_of_path(as_actions(kernel.best_path(arcs)))
            is_known = is_mostly_known(source) and is_mostly_known(target)
            cost = _DEPARTURE_COST if is_known else _DEPARTURE_COST_IN_UNKNOWN_WORDS
            guidance = link_mask(links, len(source), len(target)).clip(min=-cost)
        elif conventions:
            guidance = link_bonus(np.sum([c.link_scores(examples[row]) for c in conventions], 0))
        else:
            continue
        examples[row] = examples[row]._replace(guidance=guidance)
    return examples


def adjusted_prior(
    source: Sequence[str],
    target: Sequence[str],
    example: Example,
    conventions: Sequence[Conventions],
) -> np.ndarray:
    """Return the (m+2, n+1, 1, 5) arcs of the phonetic prior, with the conventions' link scores."""
    arcs = prior_arcs(source, target)
    for each in conventions:
        arcs[1:-1, :-1, :, LINKING] += each.link_scores(example)[..., None, None]
    return arcs


def conventions_of(
    data: RawDataset,
    words: Sequence[Sequence[str]],
    network: Network,
    settings: Settings,
    earlier: Sequence[Conventions],
) -> list[Conventions]:
    """Add to `earlier` what the given links of `data` imply for rows with these source words."""
    if not (given := _given_links(data, settings)):
        return list(earlier)
    rows = np.random.default_rng(settings.seed).permutation(list(given)).tolist()
    lengths = [(len(data.sources[row]), len(data.gold_targets[row])) for row in rows]
    rows = rows[: max(1, (np.prod(lengths, axis=1).cumsum() <= _MOST_CELLS).sum())]
    masks = [link_mask(given[row], m, n) for row, (m, n) in zip(rows, lengths, strict=False)]
    unlinked = replace(select_rows(data, rows), links=None)
    examples = guided_examples(unlinked, network, settings, earlier)
    vowels = np.array(network.vocabularies.source.ids(sorted(likely_vowels(words))), dtype=int)
    if settings.alignment_prior:
        pairs = zip(unlinked.sources, unlinked.gold_targets, examples, strict=True)
        lattices = [adjusted_prior(*pair, earlier) for pair in pairs]
        arcs = torch.cat([torch.from_numpy(each).flatten(0, 1) for each in lattices])
        shapes = np.array([each.shape[:3] for each in lattices])
    else:
        edit_network, batch = as_edit_network(network).eval(), collate(examples, network.device)
        with torch.no_grad():
            arcs, shapes = edit_network.arcs(edit_network.log_policy(batch), batch)
    return [*earlier, learn_conventions(arcs.cpu().double(), shapes, examples, masks, vowels)]


def _given_links(data: RawDataset, settings: Settings) -> dict[int, Links]:
    return linked_rows(data) if settings.decoder_entry.has_lattice else {}


def repeated_rows(data: RawDataset, settings: Settings, epoch_size: int) -> list[int]:
    """Return the rows to add to an epoch, so that a few given links outweigh many other rows."""
    rows = list(_given_links(data, settings))
    repeats = round(_LINKED_SHARE * (epoch_size - len(rows)) / max(1, len(rows)))
    return rows * (min(repeats, _MOST_REPEATS) - 1)


def check_guidance(data: RawDataset, network: Network, settings: Settings) -> None:
    """Refuse given links that no path of the network spells, and warn about unusable guidance."""
    if not (rows := list(linked_rows(data))):
        return
    if not settings.decoder_entry.has_lattice:
        warn(
            f"The given links are ignored, because the {settings.decoder!r} decoder has no "
            "alignments."
        )
        return
    examples = guided_examples(select_rows(data, rows), network, settings)
    for index in np.flatnonzero(score_pairs(network.eval(), examples) == -np.inf)[:1]:
        row, name = rows[index], settings.decoder_entry.slot_setting
        needed = slots_for_links(select_rows(data, [row]))
        advice = f"{name}={needed}" if needed > (settings.slots or needed) else "enforce_copy=False"
        raise DataError(
            f"{place_of(data, row)}: no path of this model spells the links of "
            f"{' '.join(data.sources[row])!r}. Change the links, or train with {advice}."
        )
