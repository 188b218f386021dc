"""Pack a model for a saved page, in which the scripts of web/model run it."""

import hashlib
from typing import Any

from hardattn.text.ipa import SOUND
from hardattn.transducer import Transducer
from hardattn.views.assets import render
from hardattn.views.trace import pack_array

_DECODERS = "autoregressive", "fixed", "position", "lstm"  # Those that web/model implements.
# Only the settings that inference reads are packed. Others, such as save_path, are private.
_SETTINGS = (
    *("decoder", "slots", "embedding_size", "hidden_size", "allow_copy", "enforce_copy"),
    *("use_features", "features_pooling", "num_heads", "split_hangul", "max_sequence_length"),
    *("pointer", "beam_search", "num_beams", "max_decoding_length"),
)
_LAYOUT = "source_sep", "target_sep", "normalize", "tag_names"


def runs_in_page(model: Transducer) -> bool:
    """Return whether a page can run the model's decoder."""
    return model.settings.decoder in _DECODERS


def key_of(script: str) -> str:
    """Return the name by which pages refer to a model's script. Equal models get the same name."""
    return hashlib.sha256(script.encode()).hexdigest()[:16]


def pack_model(model: Transducer, scripts: dict[str, str]) -> str:
    """Add the model's script to `scripts`, and return its key."""
    script = render("model_script", model=model_data(model))
    scripts[key := key_of(script)] = script
    return key


def model_data(model: Transducer) -> dict[str, Any]:
    """Return the model's weights, vocabularies and way of reading text, as JSON can hold them."""
    settings, layout, network = model.settings, model.spelling.layout, model.network
    vocabularies, weights = network.vocabularies._asdict(), network.state_dict()
    calibrator = model.checkpoint.calibrator()
    return {
        "confidence": {"weights": calibrator.weights, "bundles": calibrator.bundles},
        "settings": {name: getattr(settings, name) for name in _SETTINGS},
        "layout": {name: getattr(layout, name) for name in _LAYOUT}
        | {"sound": SOUND if layout.sounds else None},
        "vocabularies": {side: each.symbols for side, each in vocabularies.items()},
        "weights": {name: pack_array(values.cpu().numpy()) for name, values in weights.items()},
    }
