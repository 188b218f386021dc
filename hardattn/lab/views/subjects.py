"""What the explorer can question: a model, hand-set probabilities, or a finished lattice."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple, Protocol

from hardattn.dataset import checked_sequence
from hardattn.errors import DataError
from hardattn.lab.analysis.checks import require_lattice
from hardattn.lab.views.labels import joiner
from hardattn.lab.views.trace import (
    Answer,
    Question,
    Trace,
    answer_of_lattice,
    answer_of_model,
    traced_lattice,
)
from hardattn.lattice.actions import Action
from hardattn.lattice.lattice import Lattice
from hardattn.text import split_symbols, split_tags
from hardattn.transducer import Transducer

# What is given as symbols stays so; text is cut anew for each model, in that model's way.
Entry = str | Sequence[str] | None
_LONGEST_TYPED = 200


class Entries(NamedTuple):
    source: Entry
    target: Entry
    tags: Entry


class Subject(Protocol):
    takes_tags: bool
    separators: tuple[str, str]  # between source symbols, and between target symbols

    def answer(self, entries: Entries, with_snapshots: bool) -> Answer: ...


def _symbols(entry: Entry, separator: str, name: str) -> list[str] | None:
    if not isinstance(entry, str):
        return None if entry is None else checked_sequence(entry, name)
    symbols = split_symbols(entry, separator)
    if len(symbols) > _LONGEST_TYPED:
        raise DataError(
            f"The {name} has {len(symbols):,} symbols, but typed text may have {_LONGEST_TYPED}."
        )
    return symbols or None


def _pair(entries: Entries, separators: tuple[str, str]) -> tuple[list[str], list[str] | None]:
    source = _symbols(entries.source, separators[0], "source")
    if source is None:
        raise DataError("The explorer needs a source, as in explore(model, 'word').")
    return source, _symbols(entries.target, separators[1], "target")


class ModelSubject:
    def __init__(self, model: Transducer) -> None:
        self.model = require_lattice(model, "explore")
        self.takes_tags = model.settings.use_features
        self.separators = model._layout.source_sep, model._layout.target_sep

    @cached_property
    def _snapshots(self) -> Mapping[int, Transducer]:
        return self.model.snapshots

    def answer(self, entries: Entries, with_snapshots: bool) -> Answer:
        tags = entries.tags if self.takes_tags else None
        if isinstance(tags, str):
            if not (tags := split_tags(tags)):
                known = ", ".join(self.model._checkpoint.vocabularies.features.symbols[:12])
                raise DataError(f"This model needs tags, with ; between them. It knows {known}.")
        elif tags is not None:
            tags = checked_sequence(tags, "features")
        question = Question(*_pair(entries, self.separators), tags)
        snapshots = self._snapshots if with_snapshots else None
        return answer_of_model(self.model, snapshots, question, self.separators[1])


class PolicySubject:
    """The same five probabilities in every state."""

    takes_tags = False

    def __init__(self, policy: Mapping[Action, float], entries: Entries) -> None:
        self.policy = dict(policy)
        source, target = ([] if isinstance(e, str | None) else list(e) for e in entries[:2])
        self.separators = joiner([source]), joiner([target])

    def answer(self, entries: Entries, with_snapshots: bool) -> Answer:
        source, target = _pair(entries, self.separators)
        if target is None:
            raise DataError("Hand-set probabilities predict nothing, so they need a target.")
        return answer_of_lattice(Lattice.from_policy(source, target, self.policy))

    def traced(self, lattice: Lattice) -> Trace:
        """What a saved page needs in order to move the sliders itself."""
        allowed = Lattice.from_policy(lattice.source, lattice.target, [0.2] * len(Action))
        chances = [float(self.policy.get(action, 0)) for action in Action]
        return {"chances": chances, "allowed": traced_lattice(allowed)}


class LatticeSubject:
    takes_tags = False
    separators = "", ""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice

    def answer(self, entries: Entries, with_snapshots: bool) -> Answer:
        if any(entry is not None for entry in entries):
            raise DataError("A Lattice has its own source and target: call explore(lattice).")
        return answer_of_lattice(self.lattice)


def subjects_of(given: Any, entries: Entries) -> dict[str, Subject]:
    """By name; there are several only for a dict of models."""
    if isinstance(given, Lattice):
        return {"": LatticeSubject(given)}
    if not (isinstance(given, Mapping) and given):
        return {"": ModelSubject(given)}
    if all(isinstance(value, Real) for value in given.values()):
        return {"": PolicySubject(given, entries)}
    return {str(name): ModelSubject(model) for name, model in given.items()}
