"""Every setting with its type and default. docs/settings.md says what each one means.

`Settings` holds what the user asked for, where None often means "choose for me".
`ResolvedSettings` holds what training uses, after the recipe has made those choices.
"""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from hardattn.errors import SettingsError, suggestion
from hardattn.settings.decoders import (
    DECODERS,
    SPELLINGS,
    DecoderEntry,
    in_every_spelling,
    in_one_spelling,
)
from hardattn.settings.efforts import EFFORTS
from hardattn.settings.limits import MAX_BEAMS, MAX_THREADS
from hardattn.settings.validation import (
    Count,
    Flag,
    NotNegative,
    Positive,
    PositiveCount,
    Rate,
    Share,
    check_fields,
)

OptimizerName = Literal["adamw", "adam", "muon", "sgd"]
Scheduler = Literal["averaged", "one_cycle", "linear", "cosine", "constant"]
FileName = Annotated[
    str,
    Field(
        pattern=r'^[^/\\:*?"<>|\x00-\x1f]+$', description='a file name, without any of /\\:*?"<>|'
    ),
]
Folder = Annotated[
    str,
    BeforeValidator(lambda path: os.fspath(path) if isinstance(path, os.PathLike) else path),
    Field(description="the path of a folder"),
]
Device = Annotated[
    str,
    BeforeValidator(str),  # This turns a torch.device into its name.
    Field(pattern=r"^(cpu|mps|cuda)(:[0-9]+)?$", description="'cpu', 'cuda', 'cuda:N' or 'mps'"),
]
Threads = Annotated[
    int, Field(ge=1, le=MAX_THREADS, description=f"a whole number from 1 to {MAX_THREADS:,}")
]
_INCIDENTAL = {"name", "save_path", "verbose", "overwrite", "threads", "max_sequence_length"}
_INCIDENTAL |= {"beam_search", "num_beams"}  # Training always decodes its dev data greedily.


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings:
    """The settings that a user asked for, checked. `make_settings` creates them."""

    effort: Literal["quick", "standard", "best"] = "standard"
    use_features: Flag | None = None
    name: FileName | None = None
    save_path: Folder | None = None

    decoder: str = "autoregressive"
    slots: PositiveCount | None = None  # The most actions at one source position, if it is limited.
    embedding_size: PositiveCount = 64
    hidden_size: PositiveCount | None = None
    hidden_layers: PositiveCount | None = None
    features_num_layers: Count = 0
    features_pooling: Literal["mean", "sum", "max", "dot", "mlp", "multihead"] = "sum"
    num_heads: PositiveCount | None = None
    allow_copy: Flag = True
    enforce_copy: Flag = False
    pointer: Flag | None = None
    alignment_prior: Literal["auto", "phonetic"] | None = "auto"
    split_hangul: Flag | None = None
    max_sequence_length: PositiveCount | None = 512

    beam_search: Flag = False
    num_beams: PositiveCount = 5
    max_decoding_length: PositiveCount | None = None

    epochs: PositiveCount | None = None
    batch: PositiveCount | None = None
    dropout: Rate | None = None
    symbol_dropout: Rate | None = None
    hallucination: Share | None = None
    teachers: Count | None = None
    optimizer: OptimizerName | None = None
    lr: Positive | None = None
    scheduler: Scheduler | None = None
    weight_decay: NotNegative | None = None
    grad_clip: Positive | None = 1.0
    seed: Count = 0

    dev_metric: Literal["wer", "symbol_error_rate", "loss"] = "wer"
    evaluate_every: PositiveCount | None = None
    patience: PositiveCount | None = None
    snapshots: Count = 0

    device: Device = "cpu"
    threads: Threads | None = None
    verbose: Flag = True
    overwrite: Flag = False

    def __post_init__(self) -> None:
        check_fields(self)
        self._refuse_contradictions()

    def __repr__(self) -> str:
        values = (f"{name}={value!r}" for name, value in self.as_documented().items())
        return f"Settings({', '.join(values)})"

    if not TYPE_CHECKING:  # Otherwise mypy would accept any misspelt setting.

        def __getattr__(self, name: str) -> Any:
            """Give the manual's other names for the decoder and its slots, such as `tau`."""
            if name in SPELLINGS:
                return in_every_spelling(self.decoder, self.slots)[name]
            raise AttributeError(f"There is no setting {name!r}.")

    def as_documented(self) -> dict[str, Any]:
        """Return every setting under its name in the manual, as `make_settings` takes them."""
        return {name: getattr(self, name) for name in DEFAULTS}

    @property
    def decoder_entry(self) -> DecoderEntry:
        """The traits of the chosen decoder."""
        return DECODERS[self.decoder]

    @property
    def model_path(self) -> Path | None:
        """The file in which `fit` saves the model, or None if these settings name none."""
        if self.name is None and self.save_path is None:
            return None
        return Path(self.save_path or ".").expanduser() / f"{self.name or 'model'}.safetensors"

    @property
    def has_heads(self) -> bool:
        """Whether any part of the network uses multi-head attention."""
        pools_with_heads = self.use_features is not False and self.features_pooling == "multihead"
        return pools_with_heads or self.decoder_entry.has_heads

    def _refuse_contradictions(self) -> None:
        if self.has_heads and (self.hidden_size or 0) % (self.num_heads or 1):
            raise SettingsError(
                f"num_heads ({self.num_heads}) must divide hidden_size ({self.hidden_size})."
            )
        if self.enforce_copy and not self.decoder_entry.has_lattice:
            raise SettingsError(
                f"enforce_copy=True needs copy actions, and {self.decoder!r} has no actions."
            )
        if self.alignment_prior == "phonetic" and not self.decoder_entry.has_lattice:
            raise SettingsError(
                f"alignment_prior steers alignments, and {self.decoder!r} has none: leave it out."
            )
        if self.pointer and not self.decoder_entry.can_point:
            raise SettingsError(
                f"pointer=True needs the autoregressive decoder, not {self.decoder!r}."
            )
        if self.enforce_copy and not self.allow_copy:
            raise SettingsError(
                "enforce_copy=True demands the copy actions that allow_copy=False forbids: "
                "change one of them."
            )


@dataclass(frozen=True, kw_only=True, repr=False)
class ResolvedSettings(Settings):
    """Settings in which the recipe has chosen every value that the user left open."""

    # An empty field() drops the inherited default, so each of these must be given.
    use_features: Flag = field()
    pointer: Flag = field()
    alignment_prior: Literal["phonetic"] | None = field()
    split_hangul: Flag = field()
    hidden_size: PositiveCount = field()
    hidden_layers: PositiveCount = field()
    epochs: PositiveCount = field()
    batch: PositiveCount = field()
    dropout: Rate = field()
    symbol_dropout: Rate = field()
    hallucination: Share = field()
    teachers: Count = field()
    optimizer: OptimizerName = field()
    lr: Positive = field()
    scheduler: Scheduler = field()
    weight_decay: NotNegative = field()
    evaluate_every: PositiveCount = field()


def for_learning(values: dict[str, Any]) -> dict[str, Any]:
    """Return the values without the settings that cannot change what a model learns."""
    return {name: value for name, value in values.items() if name not in _INCIDENTAL}


def refuse_wide_beam(name: str, width: int) -> None:
    """Raise `SettingsError` if the argument `name` asks for a wider beam than the limit."""
    if width > MAX_BEAMS:
        raise SettingsError(f"{name} is {width:,}, but the limit is {MAX_BEAMS:,}.")


# This has every name that `make_settings` accepts.
DEFAULTS = {each.name: each.default for each in fields(Settings) if each.name != "slots"}
DEFAULTS |= dict.fromkeys(SPELLINGS)
# Other toolkits use these names, which are too unlike ours for `suggestion` to match.
_OUR_NAME_FOR = {"learning_rate": "lr", "early_stopping": "patience", "batch_size": "batch"}


def make_settings(**values: Any) -> Settings:
    """Check settings and fill in the defaults.

    Args:
        **values: Any of the settings that the manual lists under Settings. None is required.

    Returns:
        Settings for `Transducer`. Those that depend on the data stay None until `fit`.

    Raises:
        SettingsError: A name is unknown, a value is out of range, or two values contradict
            each other.
    """
    for name in values:
        if name not in DEFAULTS:
            hint = suggestion(_OUR_NAME_FOR.get(name, name), DEFAULTS)
            hint = hint or f" The settings are: {', '.join(DEFAULTS)}."
            raise SettingsError(f"There is no setting {name!r}.{hint}")
    effort = Settings(effort=values.get("effort", "standard")).effort
    settings = Settings(**in_one_spelling({**EFFORTS[effort].settings, **values}))
    # `Settings` itself has no such limit, so that older model files with wider beams still open.
    refuse_wide_beam("num_beams", settings.num_beams)
    return settings
