"""Pack a model for the scripts of web/model, which run it in a saved page or an exported module."""

import hashlib
import json
from typing import Any

from hardattn.answering.running_text import TextCutter
from hardattn.ensemble import Ensemble
from hardattn.errors import ModelError
from hardattn.settings.limits import MAX_BEAMS
from hardattn.text.habits import Habits
from hardattn.text.ipa import SOUND
from hardattn.transducer import Transducer
from hardattn.version import __version__
from hardattn.views.assets import bundle, render
from hardattn.views.trace import pack_array

_DECODERS = "autoregressive", "fixed", "position", "lstm"  # Those that web/model implements.
# Only the settings that inference reads are packed. Others, such as save_path, are private.
_SETTINGS = (
    *("decoder", "slots", "embedding_size", "hidden_size", "allow_copy", "enforce_copy"),
    *("use_features", "features_pooling", "num_heads", "split_hangul", "max_sequence_length"),
    *("pointer", "beam_search", "num_beams", "max_decoding_length"),
)
_NOTATION = "source_sep", "target_sep", "normalize", "tag_names"
# web/exported.js recognises its own file by the first words.
_HEADER = f"""\
// A model exported by hardattn {__version__}. It needs no other file, and it holds the weights.
//
// Import predict(word, tags) and nbest(word, tags, {{ n: 3 }}) from it, or run it:
//   node model.mjs [--nbest N] < words.txt
"""


def runs_in_page(model: Transducer) -> bool:
    """Return whether a page can run the model's decoder."""
    return model.settings.decoder in _DECODERS


def key_of(script: str) -> str:
    """Return the name by which pages refer to a model's script. Equal models get the same name."""
    return hashlib.sha256(script.encode()).hexdigest()[:16]


def pack_model(model: Transducer, scripts: dict[str, str]) -> str:
    """Add the model's script to `scripts`, and return its key."""
    script = render("model_script", model=_model_data(model))
    scripts[key := key_of(script)] = script
    return key


def module_of(model: Transducer | Ensemble) -> bytes:
    """Return an ES module that offers `predict` and `nbest`, and answers lines when it is run."""
    if isinstance(model, Ensemble):
        raise ModelError(
            "An ensemble cannot be exported. Save one of its .models, and export that."
        )
    if not runs_in_page(model):
        raise ModelError(
            f"The decoder {model.settings.decoder!r} has no JavaScript runtime, so it cannot be "
            "exported. Train a model with the default decoder."
        )
    spelling = model.spelling
    notation, habits = spelling.notation, spelling.notation.habits or Habits()
    cutter = TextCutter(habits, spelling.readable, spelling.writable, notation.target_sep)
    text = habits._asdict() | {
        "known": sorted(cutter.known),
        "writes_text": cutter.writes_text,
        "respelt": {chr(typed): own for typed, own in cutter.respelt.items()},
    }
    roles = ["source", "target", *["features"] * bool(model.settings.use_features)]
    columns = [role for role in dict.fromkeys([*notation.columns, *roles]) if role in roles]
    data = _model_data(model) | {"text": text, "columns": columns, "widest_beam": MAX_BEAMS}
    constant = f"const MODEL = {json.dumps(data, separators=(',', ':'))};\n"
    return (_HEADER + constant + bundle("exported")).encode()


def _model_data(model: Transducer) -> dict[str, Any]:
    """Return the model's weights, vocabularies and way of reading text, as JSON can hold them."""
    settings, notation, network = model.settings, model.spelling.notation, model.network
    vocabularies, weights = network.vocabularies._asdict(), network.state_dict()
    calibrator = model.checkpoint.calibrator()
    return {
        "confidence": {"weights": calibrator.weights, "bundles": calibrator.bundles},
        "settings": {name: getattr(settings, name) for name in _SETTINGS},
        "notation": {name: getattr(notation, name) for name in _NOTATION}
        | {"sound": SOUND if notation.sounds else None},
        "vocabularies": {side: each.symbols for side, each in vocabularies.items()},
        "weights": {name: pack_array(values.cpu().numpy()) for name, values in weights.items()},
    }
