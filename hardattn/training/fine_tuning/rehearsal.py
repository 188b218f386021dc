"""Keep a model from forgetting by holding it to its own answers to synthetic sources.

This is learning without forgetting (Li and Hoiem 2016), which needs none of the old training rows.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from hardattn.alignment.guidance import guided_examples
from hardattn.dataset import RawDataset
from hardattn.lattice.actions import states_along
from hardattn.models.edit_network import as_edit_network
from hardattn.models.inputs import Example, collate, encode_rows
from hardattn.models.network import Network
from hardattn.search.decoding import decode_greedily
from hardattn.search.scoring import score_pairs
from hardattn.storage.checkpoint import Checkpoint
from hardattn.training.optimizer import log_likelihoods


class Rehearsal:
    """A frozen copy of the old network. It labels synthetic rows, and is the loss's reference."""

    def __init__(self, network: Network, old: Checkpoint) -> None:
        self.frozen, self.old = deepcopy(network).eval(), old

    def held_answers(self, rows: RawDataset, limit: int, *, hold_paths: bool) -> list[Example]:
        """Label rows with the old network's answers of at most `limit` symbols.

        With `hold_paths`, the loss keeps the policy unchanged at every state of an answer's path,
        which forgets least. Otherwise it keeps only the answer's probability unchanged, so that
        the alignment is free to follow new links.
        """
        frozen = self.frozen
        questions = encode_rows(rows, frozen.vocabularies)
        answers = decode_greedily(frozen, questions, rows.sources, limit)
        pairs = replace(rows, targets=[answer.symbols for answer in answers])
        if hold_paths:
            slots = as_edit_network(frozen).slots
            paths = zip(encode_rows(pairs, frozen.vocabularies), answers, strict=True)
            return [e._replace(held_states=states_along(a.actions or [], slots)) for e, a in paths]
        examples = guided_examples(pairs, frozen, self.old.settings, self.old.conventions)
        scored = zip(examples, score_pairs(frozen, examples), strict=True)
        return [example._replace(goal=score) for example, score in scored]

    def objective(self, network: Network, examples: Sequence[Example]) -> Tensor:
        """Return each row's (pairs,) log-likelihood, or its negated divergence if it is held."""
        is_held = np.array([bool(example.held_states) for example in examples])
        scores = torch.zeros(len(examples), dtype=torch.float64)
        if len(rows := np.flatnonzero(~is_held).tolist()):
            scores[rows] = log_likelihoods(network, [examples[row] for row in rows]).to(scores)
        if len(rows := np.flatnonzero(is_held).tolist()):
            scores[rows] = -self._divergences(network, [examples[row] for row in rows]).to(scores)
        return scores

    def _divergences(self, network: Network, examples: Sequence[Example]) -> Tensor:
        """Return (pairs,) KL(frozen policy ‖ present policy), summed over each row's states."""
        batch = collate(examples, network.device)
        listed = [(row, *state) for row, each in enumerate(examples) for state in each.held_states]
        states = batch.source_ids.new_tensor(listed)  # (states, 4)
        with torch.no_grad():
            before = as_edit_network(self.frozen).log_policy_at(batch, states)
        now = as_edit_network(network).log_policy_at(batch, states)
        # A forbidden action has -inf on both sides, and adds nothing.
        by_state = (before.exp() * (before - now).masked_fill(before.isinf(), 0)).sum(dim=1)
        return by_state.new_zeros(len(examples)).index_add(0, states[:, 0], by_state)
