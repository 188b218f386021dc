"""A stage is a run of epochs with one kind of data and one learning-rate schedule."""

from collections.abc import Callable, Sequence

import numpy as np

from hardattn.alignment.conventions import Conventions
from hardattn.alignment.guidance import conventions_of, guided_examples, repeated_rows
from hardattn.dataset import RawDataset
from hardattn.models.inputs import Example, cut_into_batches
from hardattn.models.network import Network
from hardattn.settings import ResolvedSettings
from hardattn.storage.checkpoint import Weights
from hardattn.training import recipe
from hardattn.training.hallucination import StemHallucinator

# Lengths are blurred by this many symbols, so that batches differ from epoch to epoch.
_LENGTH_NOISE = 3.0


class Stage:
    """Supervised training on the user's pairs. Subclasses train on more than those.

    All batches are planned in advance, so that the learning-rate schedule knows its length.
    """

    # For the progress bar, these count the work of `prepare` in training steps.
    preparation_steps = steps_prepared = 0

    def __init__(
        self,
        network: Network,
        settings: ResolvedSettings,
        data: RawDataset,
        earlier: Sequence[Conventions] = (),
    ) -> None:
        self.network, self.settings, self.data = network, settings, data
        self.prepared: dict[str, Weights] = {}  # What `prepare` has made and a crash must not lose.
        self.conventions = conventions_of(data, self.sources, network, settings, earlier)
        self.real_examples = self.encode(data)
        self.epochs = self.plan_epochs()
        self.hallucinator = StemHallucinator(data) if settings.hallucination else None

    @property
    def sources(self) -> list[list[str]]:
        """The sources of all the user's rows on which it trains."""
        return self.data.sources

    @property
    def steps(self) -> int:
        """The number of batches in all its epochs."""
        return sum(map(len, self.epochs))

    @property
    def weight_dropout(self) -> float:
        """The dropout rate for recurrent weights."""
        return recipe.weight_dropout(self.settings, len(self.data))

    @property
    def kept_conventions(self) -> tuple[Conventions, ...]:
        """The conventions that the model keeps, so that its prior cannot overrule given links."""
        return tuple(self.conventions) if self.settings.alignment_prior else ()

    def encode(self, data: RawDataset) -> list[Example]:
        """Return rows as ids, with the guidance for their alignments."""
        return guided_examples(data, self.network, self.settings, self.conventions)

    def plan_epochs(self) -> list[list[np.ndarray]]:
        """Return the batches of each epoch, as indices into `examples`."""
        rng = np.random.default_rng(self.settings.seed)
        examples = self.with_repeats(self.real_examples)
        return shuffled_epochs(examples, self.network.memory_costs(examples), self.settings, rng)

    def with_repeats(self, examples: list[Example]) -> list[Example]:
        """Return an epoch's rows, followed by repeats of those that have given links."""
        rows = repeated_rows(self.data, self.settings, len(examples))
        return examples + [examples[row] for row in rows]

    def prepare(
        self, epochs_before: int, report: Callable[[], None], save: Callable[[], None]
    ) -> None:
        """Do any work that must precede the first epoch.

        Args:
            epochs_before: The epochs that earlier stages have trained.
            report: This is to be called whenever `steps_prepared` has grown.
            save: This is to be called whenever `prepared` has grown.
        """

    def resume(self, prepared: dict[str, Weights]) -> None:
        """Take over what `prepare` had made before an interrupt."""
        self.prepared = prepared

    def examples(self, epoch: int) -> Sequence[Example]:
        """Return the rows for one epoch. The first of them stand for the user's pairs."""
        if self.hallucinator is None:
            return self.with_repeats(self.real_examples)
        # Each epoch has a seed of its own, so that resuming needs no saved state.
        rng = np.random.default_rng([self.settings.seed, epoch])
        data = self.hallucinator.redraw(self.settings.hallucination, rng)
        return self.with_repeats(self.encode(data))


def shuffled_epochs(
    examples: Sequence[Example],
    costs: Sequence[float],
    settings: ResolvedSettings,
    rng: np.random.Generator,
) -> list[list[np.ndarray]]:
    """Plan epochs in which every row comes once, in shuffled batches of similar length."""
    lengths = np.array([len(example.source_ids) for example in examples])
    epochs = []
    for _ in range(settings.epochs):
        order = np.argsort(lengths + rng.uniform(0, _LENGTH_NOISE, len(lengths))).tolist()
        batches = [np.array(rows) for rows in cut_into_batches(costs, order, settings.batch)]
        epochs.append([batches[index] for index in rng.permutation(len(batches))])
    return epochs
