"""What a transducer and an ensemble both do: predict, rank alternatives and score."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hardattn.answering.confidence import Calibrator, sigmoid
from hardattn.answering.running_text import Hypothesis, Questions
from hardattn.answering.spelling import Spelling
from hardattn.dataset import RawDataset, Rows, match_features, refuse_long_rows
from hardattn.errors import DataError, warn
from hardattn.lattice.actions import Action, Alignment, build_alignment
from hardattn.metrics import Metrics, evaluate
from hardattn.models.devices import using_threads
from hardattn.models.inputs import encode_rows
from hardattn.models.network import Network
from hardattn.search.beam import Member, beam_search
from hardattn.search.decoding import decode_greedily, decode_with_beam
from hardattn.search.scoring import log_mean, score_pairs
from hardattn.settings import Settings, refuse_wide_beam
from hardattn.settings.validation import PositiveCount, checked


class TransducerPrediction(NamedTuple):
    """The answer for one source.

    Attributes:
        prediction: The symbols that were written.
        alignment: An `AlignedSymbol` for each source position, from SOS to EOS. It is None for the
            soft-attention baseline.
    """

    prediction: list[str]
    alignment: Alignment | None


class Predictor:
    """One network, or the mean of several. A sequence is a list of symbols or a plain string."""

    # Only `predict`, `confidence`, `nbest` and `score` are public. The other members serve the
    # rest of hardattn, and may change.

    @property
    def networks(self) -> list[Network]:
        """The PyTorch module of each member."""
        raise NotImplementedError

    @property
    def calibrators(self) -> list[Calibrator]:
        """What turns each member's probabilities into confidences."""
        raise NotImplementedError

    @property
    def spelling(self) -> Spelling:
        """How the model turns text into symbols."""
        raise NotImplementedError

    @property
    def _search_settings(self) -> Settings:
        """The settings that say how to search, and on how many threads."""
        raise NotImplementedError

    def predict(self, sources: Rows, features: Rows | None = None) -> list[TransducerPrediction]:
        """Rewrite each source, greedily or by beam search as the settings say.

        A plain string is answered word by word, and keeps the letter case and the punctuation that
        are no part of the task. A list of symbols is read as it stands. This method warns about
        symbols that training never showed, and about answers that were cut off.

        Args:
            sources: One sequence per row.
            features: The tags of each row, if the model uses tags.

        Returns:
            One prediction per source, with its alignment.

        Raises:
            DataError: A row is no sequence or is too long, or tags are missing.
            ModelError: The model is untrained.
        """
        asked = self._questions(sources, features)
        answers = [best for [best] in asked.answers(self.best_answers(asked.words, asked.tags), 1)]
        if cut := [row for row, answer in enumerate(answers) if answer.truncated]:
            warn(
                f"{len(cut)} of {len(answers)} predictions were cut at max_decoding_length "
                f"(the first rows: {cut[:10]})."
            )
        return [TransducerPrediction(answer.prediction, answer.alignment) for answer in answers]

    def confidence(self, sources: Rows, features: Rows | None = None) -> np.ndarray:
        """Estimate the chance that each answer of `predict` is right.

        A model's own probabilities are often too high, above all after little training data. This
        estimate corrects them. A text of several words is right only if all its words are.

        Args:
            sources: One sequence per row.
            features: The tags of each row, if the model uses tags.

        Returns:
            (rows,). A number between 0 and 1 for each source.

        Raises:
            DataError: A row is no sequence or is too long, or tags are missing.
            ModelError: The model is untrained.
        """
        asked = self._questions(sources, features)
        answers = [best.prediction for [best] in self.best_answers(asked.words, asked.tags)]
        return np.array(asked.confidences(self.confidence_in(asked.words, asked.tags, answers)))

    def nbest(
        self,
        sources: Rows,
        features: Rows | None = None,
        *,
        n: int = 5,
        num_beams: int | None = None,
    ) -> list[list[Hypothesis]]:
        """Find the most probable strings for each source by beam search.

        A plain string is read as `predict` reads it, and the probabilities of its words multiply.

        Args:
            sources: One sequence per row.
            features: The tags of each row, if the model uses tags.
            n: The most strings to return for a source.
            num_beams: The prefixes that the beam keeps, by default as in the settings. The beam
                is widened to `n` if it is narrower.

        Returns:
            For each source, a list of distinct hypotheses with the most probable first.

        Raises:
            DataError: A row is no sequence or is too long, or tags are missing.
            SettingsError: `n` or `num_beams` is below 1 or above the limit.
            ModelError: The model is untrained.
        """
        n, settings = checked("n", n, PositiveCount), self._search_settings
        if num_beams is not None:
            settings = replace(settings, num_beams=num_beams)
        refuse_wide_beam("n", n)
        refuse_wide_beam("num_beams", settings.num_beams)
        asked = self._questions(sources, features)
        data, members = self.encode(asked.words, None, asked.tags)
        width, limit = max(n, settings.num_beams), settings.max_decoding_length
        with using_threads(settings.threads):
            found = beam_search(members, data.sources, n=n, width=width, max_length=limit)
        for_user = self.spelling.for_user
        hypotheses = [
            [
                Hypothesis(for_user(symbols), log_prob, _aligned(source, symbols, actions), *flags)
                for symbols, actions, log_prob, *flags in ranked
            ]
            for source, ranked in zip(data.sources, found, strict=True)
        ]
        return asked.answers(hypotheses, n)

    def score(self, sources: Rows, targets: Rows, features: Rows | None = None) -> np.ndarray:
        """Compute the exact probability of each pair, summed over all its alignments.

        Args:
            sources, targets: One sequence per row.
            features: The tags of each row, if the model uses tags.

        Returns:
            (pairs,). log P(target | source), or -inf for a target that the model cannot write.

        Raises:
            DataError: A row is no sequence or is too long, or targets or tags are missing.
            ModelError: The model is untrained.
        """
        _, members = self.encode(sources, given_targets(targets), features)
        return self._log_probs(members)

    def _questions(self, sources: Rows, features: Rows | None) -> Questions:
        """Cut the sources into words, and refuse a long word under the number of its own row."""
        spelling = self.spelling
        asked = spelling.questions(sources, features)
        refuse_long_rows(RawDataset(asked.longest_words, None, asked.features), spelling.max_length)
        return asked

    def best_answers(self, sources: Rows, features: Rows | None) -> list[list[Hypothesis]]:
        """Return the one answer that the search finds for each source, without its probability."""
        data, members = self.encode(sources, None, features)
        settings, limit = self._search_settings, self._search_settings.max_decoding_length
        with using_threads(settings.threads):
            if settings.beam_search:
                refuse_wide_beam("num_beams", settings.num_beams)
                found = decode_with_beam(members, data.sources, settings.num_beams, limit)
            else:
                found = decode_greedily(*members[0], data.sources, limit)
        for_user = self.spelling.for_user
        return [
            [Hypothesis(for_user(target), math.nan, _aligned(source, target, path), False, is_cut)]
            for source, (target, path, is_cut) in zip(data.sources, found, strict=True)
        ]

    def confidence_in(
        self, words: Rows, features: Rows | None, answers: Rows, log_probs: ArrayLike | None = None
    ) -> np.ndarray:
        """Return (words,) the chance that the answer which a search found for a word is right.

        The answers are scored here, unless their (words,) `log_probs` are given.
        """
        # The search has already checked these words, and warned about them.
        data = self.spelling._replace(max_length=None).read(words, answers, features)
        if log_probs is None:
            log_probs = self._log_probs(self._members_for(data))
        log_odds = [each.log_odds(data, np.asarray(log_probs)) for each in self.calibrators]
        return sigmoid(np.mean(log_odds, axis=0))

    def metrics_on(self, data: RawDataset) -> Metrics:
        """Score the answers of `predict` against the targets of `data`."""
        answers = self.predict(data.sources, data.features)
        return evaluate(answers, data.gold_targets, data.sources, data.features)

    def _log_probs(self, members: Sequence[Member]) -> np.ndarray:
        with using_threads(self._search_settings.threads):
            return log_mean(np.stack([score_pairs(*member) for member in members]))

    def _members_for(self, data: RawDataset) -> list[Member]:
        return [(network, encode_rows(data, network.vocabularies)) for network in self.networks]

    def encode(
        self, sources: Rows, targets: Rows | None, features: Rows | None
    ) -> tuple[RawDataset, list[Member]]:
        """Return the rows as symbols and as each network's ids, and warn about unseen symbols."""
        data, networks = self.spelling.read(sources, targets, features), self.networks
        use_features = any(network.features is not None for network in networks)
        data = match_features(data, "The input", use_features=use_features)
        known_sources, _, known_tags = zip(*(net.vocabularies for net in networks), strict=True)
        notes = []
        for rows, known, kind in (
            (data.sources, known_sources, "source symbols (all are read as unknown)"),
            (data.features or [], known_tags, "tags (they are ignored)"),
        ):
            given = {symbol for row in rows for symbol in row}
            if unseen := sorted(s for s in given if not any(s in symbols for symbols in known)):
                notes.append(f"Training never showed these {kind}: {unseen}.")
        if notes:
            warn(" ".join(notes))
        return data, self._members_for(data)


def given_targets(targets: Rows | None) -> Rows:
    """Return `targets`, or raise `DataError` if there are none."""
    if targets is None:
        raise DataError("The data has no targets: pass one for each source.")
    return targets


def _aligned(
    source: Sequence[str], target: Sequence[str], actions: list[Action] | None
) -> Alignment | None:
    return None if actions is None else build_alignment(source, target, actions)
