"""Every setting with its type and default. docs/settings.md says what each one means.

`Settings` holds what the user asked for, where None often means "choose for me".
`ResolvedSettings` holds what training uses, after the recipe has made those choices.
"""

import os
import re
from dataclasses import dataclass, field, fields
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from hardattn.errors import SettingsError, suggestion
from hardattn.settings.decoders import DECODERS, DecoderEntry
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

# This maps each non-autoregressive decoder to the setting that gives its number of slots.
SLOT_SETTING = {name: entry.slot_setting for name, entry in DECODERS.items() if entry.slot_setting}


def _name_among(names: dict[str, Any]) -> Any:
    pattern = f"^({'|'.join(map(re.escape, names))})$"
    return Field(pattern=pattern, description=f"one of {', '.join(map(repr, names))}")


DecoderName = Annotated[str, _name_among(DECODERS)]
SlotDecoderName = Annotated[str, _name_among(SLOT_SETTING)]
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


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings that a user asked for, checked. `make_settings` creates them."""

    effort: Literal["quick", "standard", "best"] = "standard"
    use_features: Flag | None = None
    autoregressive: Flag | None = None
    name: FileName | None = None
    save_path: Folder | None = None

    decoder: DecoderName | None = None
    non_autoregressive_decoder: SlotDecoderName | None = None
    tau: PositiveCount | None = None
    max_targets_per_symbol: PositiveCount | None = None
    embedding_size: PositiveCount = 64
    hidden_size: PositiveCount = 96
    hidden_layers: PositiveCount | None = None
    features_num_layers: Count = 0
    features_pooling: Literal["mean", "sum", "max", "dot", "mlp", "multihead"] = "sum"
    num_heads: PositiveCount | None = None
    allow_copy: Flag = True
    enforce_copy: Flag = False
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
    optimizer: Literal["adamw", "adam", "muon", "sgd"] = "adamw"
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
        self._choose_decoder()
        self._refuse_contradictions()

    @property
    def decoder_entry(self) -> DecoderEntry:
        """What the registry says about the chosen decoder."""
        return DECODERS[str(self.decoder)]

    @property
    def slots(self) -> int | None:
        """The most actions at one source position; None if there is no limit, or none yet."""
        return self.tau or self.max_targets_per_symbol

    @property
    def has_heads(self) -> bool:
        """Whether any part of the network uses multi-head attention."""
        pools_with_heads = self.use_features is not False and self.features_pooling == "multihead"
        return pools_with_heads or self.decoder_entry.has_heads

    def _choose_decoder(self) -> None:
        """Make the three settings that can name the decoder agree."""
        named = self.non_autoregressive_decoder
        if named and self.decoder not in (None, named):
            raise SettingsError(
                f"decoder={self.decoder!r} and non_autoregressive_decoder={named!r} name "
                "different decoders: give only one of them."
            )
        default = "position" if self.autoregressive is False else "autoregressive"
        decoder = self.decoder or named or default
        autoregressive = decoder not in SLOT_SETTING
        if self.autoregressive not in (None, autoregressive):
            raise SettingsError(
                f"autoregressive={self.autoregressive} contradicts "
                f"{'non_autoregressive_decoder' if named else 'decoder'}={decoder!r}, "
                f"which needs autoregressive={autoregressive}."
            )
        vars(self).update(
            decoder=decoder,
            autoregressive=autoregressive,
            non_autoregressive_decoder=None if autoregressive else decoder,
        )

    def _refuse_contradictions(self) -> None:
        own = self.decoder_entry.slot_setting
        for name in sorted(set(SLOT_SETTING.values()) - {own}):
            if getattr(self, name) is not None:
                users = " or ".join(repr(d) for d, its in SLOT_SETTING.items() if its == name)
                reason = f"is bounded by {own}" if own else "has no slots"
                raise SettingsError(
                    f"{name} is set, but the {self.decoder!r} decoder {reason}. Leave {name} as "
                    f"None, or use autoregressive=False with non_autoregressive_decoder={users}."
                )
        if self.has_heads and self.hidden_size % (self.num_heads or 1):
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
        if self.enforce_copy and not self.allow_copy:
            raise SettingsError(
                "enforce_copy=True demands the copy actions that allow_copy=False forbids: "
                "change one of them."
            )


@dataclass(frozen=True, kw_only=True)
class ResolvedSettings(Settings):
    """Settings in which the recipe has chosen every value that the user left open."""

    # An empty field() drops the inherited default, so each of these must be given.
    use_features: Flag = field()
    alignment_prior: Literal["phonetic"] | None = field()
    split_hangul: Flag = field()
    hidden_layers: PositiveCount = field()
    epochs: PositiveCount = field()
    batch: PositiveCount = field()
    dropout: Rate = field()
    symbol_dropout: Rate = field()
    hallucination: Share = field()
    teachers: Count = field()
    lr: Positive = field()
    scheduler: Scheduler = field()
    weight_decay: NotNegative = field()
    evaluate_every: PositiveCount = field()


def settings_for(decoder: str, values: dict[str, Any]) -> dict[str, Any]:
    """Return the settings without the slot options that this decoder does not accept."""
    foreign = set(SLOT_SETTING.values()) - {SLOT_SETTING.get(decoder)}
    return {name: value for name, value in values.items() if name not in foreign}


def refuse_wide_beam(name: str, width: int) -> None:
    """Raise `SettingsError` if the argument `name` asks for a wider beam than the limit."""
    if width > MAX_BEAMS:
        raise SettingsError(f"{name} is {width:,}, but the limit is {MAX_BEAMS:,}.")


# With effort="quick", these replace the defaults that do not depend on the data.
_QUICK = {"embedding_size": 32, "hidden_size": 64, "optimizer": "muon"}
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
    known = [setting.name for setting in fields(Settings)]
    for name in values:
        if name not in known:
            hint = suggestion(_OUR_NAME_FOR.get(name, name), known)
            hint = hint or f" The settings are: {', '.join(known)}."
            raise SettingsError(f"There is no setting {name!r}.{hint}")
    if values.get("effort") == "quick":
        values = _QUICK | values
    settings = Settings(**values)
    # `Settings` itself has no such limit, so that older model files with wider beams still open.
    refuse_wide_beam("num_beams", settings.num_beams)
    return settings
