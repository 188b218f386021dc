"""Every setting with its default and its rule. docs/settings.md says what each one means."""

import math
import os
import re
from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple

from hardattn.decoders import DECODERS
from hardattn.errors import SettingsError, suggestion

# The non-autoregressive decoders, each with the setting that gives its number of slots.
SLOT_SETTING = {name: each.slot_setting for name, each in DECODERS.items() if each.slot_setting}
_AUTOREGRESSIVE = [name for name in DECODERS if name not in SLOT_SETTING]


class _Rule(NamedTuple):
    wanted: str
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], Any]  # to a plain type, so that JSON can hold it


def _whole(least: int) -> _Rule:
    return _Rule(
        f"a whole number of at least {least}",
        lambda v: isinstance(v, Integral) and not isinstance(v, bool) and least <= int(v) < 2**63,
        int,
    )


def _number(wanted: str, within: Callable[[float], bool]) -> _Rule:
    return _Rule(
        f"a number {wanted}",
        lambda v: isinstance(v, Real) and not isinstance(v, bool) and within(float(v)),
        float,
    )


def _one_of(*choices: str) -> _Rule:
    return _Rule(f"one of {', '.join(map(repr, choices))}", lambda v: v in choices, str)


def _text(wanted: str, pattern: str) -> _Rule:
    return _Rule(wanted, lambda v: isinstance(v, str) and bool(re.fullmatch(pattern, v)), str)


def _or_none(rule: _Rule) -> _Rule:
    return _Rule(
        f"{rule.wanted}, or None",
        lambda v: v is None or rule.accepts(v),
        lambda v: None if v is None else rule.convert(v),
    )


_FLAG = _Rule("True or False", lambda v: isinstance(v, bool), bool)
_FOLDER = _Rule("the path of a folder", lambda v: isinstance(v, str | os.PathLike), os.fspath)
_FILE_NAME = _text('a file name, without any of /\\:*?"<>|', r'[^/\\:*?"<>|\x00-\x1f]+')
_DEVICE = _text("'cpu', 'cuda', 'cuda:N' or 'mps'", r"cpu|mps|cuda(:\d+)?")
_POSITIVE = _number("above 0", lambda v: 0 < v < math.inf)
_NOT_NEGATIVE = _number("of at least 0", lambda v: 0 <= v < math.inf)
_RATE = _number("from 0 to below 1", lambda v: 0 <= v < 1)
_SHARE = _number("from 0 to 1", lambda v: 0 <= v <= 1)


def _setting(rule: _Rule, default: Any = MISSING) -> Any:
    return field(default=default, metadata={"rule": rule})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Checked settings, from `make_settings`. `fit` fills in those that depend on the data."""

    use_features: bool = _setting(_FLAG)
    autoregressive: bool = _setting(_FLAG)
    name: str = _setting(_FILE_NAME)
    save_path: str = _setting(_FOLDER)

    decoder: str | None = _setting(_or_none(_one_of(*DECODERS)), None)
    non_autoregressive_decoder: str | None = _setting(_or_none(_one_of(*SLOT_SETTING)), None)
    tau: int | None = _setting(_or_none(_whole(1)), None)
    max_targets_per_symbol: int | None = _setting(_or_none(_whole(1)), None)
    embedding_size: int = _setting(_whole(1), 64)
    hidden_size: int = _setting(_whole(1), 96)
    hidden_layers: int | None = _setting(_or_none(_whole(1)), None)
    features_num_layers: int = _setting(_whole(0), 0)
    features_pooling: str = _setting(
        _one_of("mean", "sum", "max", "dot", "mlp", "multihead"), "sum"
    )
    num_heads: int | None = _setting(_or_none(_whole(1)), None)
    allow_copy: bool = _setting(_FLAG, True)
    enforce_copy: bool = _setting(_FLAG, False)
    split_hangul: bool | None = _setting(_or_none(_FLAG), None)
    max_sequence_length: int | None = _setting(_or_none(_whole(1)), 512)

    beam_search: bool = _setting(_FLAG, False)
    num_beams: int = _setting(_whole(1), 5)
    max_decoding_length: int | None = _setting(_or_none(_whole(1)), None)

    epochs: int | None = _setting(_or_none(_whole(1)), None)
    batch: int | None = _setting(_or_none(_whole(1)), None)
    dropout: float | None = _setting(_or_none(_RATE), None)
    symbol_dropout: float | None = _setting(_or_none(_RATE), None)
    hallucination: float | None = _setting(_or_none(_SHARE), None)
    teachers: int | None = _setting(_or_none(_whole(0)), None)
    optimizer: str = _setting(_one_of("adamw", "adam", "sgd"), "adamw")
    lr: float | None = _setting(_or_none(_POSITIVE), None)
    scheduler: str | None = _setting(
        _or_none(_one_of("averaged", "one_cycle", "cosine", "constant")), None
    )
    weight_decay: float | None = _setting(_or_none(_NOT_NEGATIVE), None)
    grad_clip: float | None = _setting(_or_none(_POSITIVE), 1.0)
    seed: int = _setting(_whole(0), 0)

    dev_metric: str = _setting(_one_of("wer", "symbol_error_rate", "loss"), "wer")
    evaluate_every: int | None = _setting(_or_none(_whole(1)), None)
    patience: int | None = _setting(_or_none(_whole(1)), None)
    snapshots: int = _setting(_whole(0), 0)

    device: str = _setting(_DEVICE, "cpu")
    verbose: bool = _setting(_FLAG, True)
    overwrite: bool = _setting(_FLAG, False)

    def __post_init__(self) -> None:
        for setting in fields(self):
            rule, value = setting.metadata["rule"], getattr(self, setting.name)
            if not rule.accepts(value):
                given = f"the text {value!r}" if isinstance(value, str) else repr(value)
                raise SettingsError(f"{setting.name} must be {rule.wanted}, not {given}.")
            object.__setattr__(self, setting.name, rule.convert(value))
        self._choose_decoder()
        self._refuse_contradictions()

    @property
    def slots(self) -> int | None:
        """The most actions at one source symbol; None if there is no limit, or none yet."""
        return self.tau or self.max_targets_per_symbol

    @property
    def has_heads(self) -> bool:
        pools = self.use_features and self.features_pooling == "multihead"
        return pools or self.decoder == "soft"

    def _choose_decoder(self) -> None:
        named = self.non_autoregressive_decoder
        if named and self.decoder not in (None, named):
            raise SettingsError(
                f"decoder={self.decoder!r} and non_autoregressive_decoder={named!r} name "
                "different decoders: give only one of them."
            )
        decoder = self.decoder or named or ("autoregressive" if self.autoregressive else "position")
        if self.autoregressive != (decoder in _AUTOREGRESSIVE):
            raise SettingsError(
                f"autoregressive={self.autoregressive} contradicts "
                f"{'non_autoregressive_decoder' if named else 'decoder'}={decoder!r}, "
                f"which needs autoregressive={not self.autoregressive}."
            )
        object.__setattr__(self, "decoder", decoder)
        if not self.autoregressive:
            object.__setattr__(self, "non_autoregressive_decoder", decoder)

    def _refuse_contradictions(self) -> None:
        own = SLOT_SETTING.get(str(self.decoder))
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
        if self.enforce_copy and self.decoder == "soft":
            raise SettingsError("enforce_copy=True needs copy actions, and 'soft' has no actions.")
        if self.enforce_copy and not self.allow_copy:
            raise SettingsError(
                "enforce_copy=True demands the copy actions that allow_copy=False forbids: "
                "change one of them."
            )


def settings_for(decoder: str, values: dict[str, Any]) -> dict[str, Any]:
    """Less the slot settings that only other decoders have."""
    foreign = set(SLOT_SETTING.values()) - {SLOT_SETTING.get(decoder)}
    return {name: value for name, value in values.items() if name not in foreign}


# Names from other toolkits that are spelt too differently for a near match.
_USUAL_NAMES = {"learning_rate": "lr", "early_stopping": "patience", "batch_size": "batch"}


def make_settings(**values: Any) -> Settings:
    """Check settings and fill in the defaults; docs/settings.md lists them all.

    `use_features`, `autoregressive`, `name` and `save_path` are required, except that `decoder`
    can stand in for `autoregressive`.
    """
    if values.get("decoder") is not None:
        values.setdefault("autoregressive", values["decoder"] in _AUTOREGRESSIVE)
    elif values.get("non_autoregressive_decoder") is not None:
        values.setdefault("autoregressive", False)
    defaults = {setting.name: setting.default for setting in fields(Settings)}
    for name in values:
        if name not in defaults:
            hint = suggestion(_USUAL_NAMES.get(name, name), defaults)
            hint = hint or f" The settings are: {', '.join(defaults)}."
            raise SettingsError(f"There is no setting {name!r}.{hint}")
    missing = [name for name, value in (defaults | values).items() if value is MISSING]
    if missing:
        raise SettingsError(f"These settings are required: {', '.join(missing)}.")
    return Settings(**values)
