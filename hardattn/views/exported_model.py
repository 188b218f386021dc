"""Write a model as one JavaScript module, with the runtime of the saved pages."""

import json

from hardattn.answering.running_text import TextCutter
from hardattn.ensemble import Ensemble
from hardattn.errors import ModelError
from hardattn.settings.limits import MAX_BEAMS
from hardattn.text.habits import Habits
from hardattn.transducer import Transducer
from hardattn.version import __version__
from hardattn.views.assets import widget_script
from hardattn.views.page_model import model_data, runs_in_page

# web/exported.js recognises its own file by the first words.
_HEADER = f"""\
// A model exported by hardattn {__version__}. It needs no other file, and it holds the weights.
//
// Import predict(word, tags) and nbest(word, tags, {{ n: 3 }}) from it, or run it:
//   node model.mjs [--nbest N] < words.txt
"""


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
    layout, habits = spelling.layout, spelling.layout.habits or Habits()
    cutter = TextCutter(habits, spelling.readable, spelling.writable, layout.target_sep)
    text = habits._asdict() | {
        "known": sorted(cutter.known),
        "writes_text": cutter.writes_text,
        "respelt": {chr(typed): own for typed, own in cutter.respelt.items()},
    }
    roles = ["source", "target", *["features"] * bool(model.settings.use_features)]
    columns = [role for role in dict.fromkeys([*layout.columns, *roles]) if role in roles]
    data = model_data(model) | {"text": text, "columns": columns, "widest_beam": MAX_BEAMS}
    constant = f"const MODEL = {json.dumps(data, separators=(',', ':'))};\n"
    return (_HEADER + constant + widget_script("exported")).encode()
