"""Describe the public interface of the installed hardattn as JSON.

`surface.json` was written by running this file on the last release. After a release that adds
public names, run it again to pin those too.
"""

import inspect
import json
import tempfile
import warnings
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

import hardattn
from hardattn import runs, views

MODULES = {
    "hardattn": None,  # None stands for the module's __all__
    "hardattn.course": None,
    "hardattn.runs": None,
    "hardattn.views": None,
    "hardattn.dataset": ["RawDataset"],
    "hardattn.settings": ["make_settings"],
    "hardattn.transducer": ["Transducer", "TransducerPrediction"],
    "hardattn.lattice.plain": ["forward", "backward", "posterior", "best_path"],
}
SETTINGS = {"use_features": True, "autoregressive": True, "name": "tiny", "save_path": "models"}


def arguments(function):
    """Return each public argument as [name, kind, default]; a required one has the default None."""
    return [
        [name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for name, each in inspect.signature(function).parameters.items()
        if not name.startswith("_") and name != "self"
    ]


def members(value):
    """Return the arguments of the methods that hardattn defines on `value`, and its attributes."""
    kind = value if inspect.isclass(value) else type(value)
    own = [base for base in kind.__mro__ if base.__module__.startswith("hardattn")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    names |= set() if inspect.isclass(value) else set(getattr(value, "__dict__", ()))
    found = {name: getattr(kind, name, None) for name in sorted(names) if name[0] != "_"}
    return {
        name: arguments(member) if inspect.isfunction(member) or inspect.ismethod(member) else None
        for name, member in found.items()
    }


def returned_objects(folder):
    """Return one of each kind of object that a public function gives back."""
    data = runs.load_data("toy-harmony", max_pairs=12)
    small = {"epochs": 1, "hidden_size": 4, "embedding_size": 4, "verbose": False}
    model, _ = runs.train_or_reuse(data, small, output_dir=folder)
    source, target, tags = data.train.sources[0], data.train.targets[0], data.train.features[0]
    path = model.lattice(source, target, tags).best_path()
    analysis = views.analyse_errors(model, data.dev)
    return {
        "corpus": hardattn.load_corpus("toy-harmony"),
        "notebook data": data,
        "metrics": hardattn.evaluate([target], [target]),
        "epoch record": model.history[0],
        "path": path,
        "path step": path.steps[0],
        "aligned symbol": path.alignment[0],
        "audit": hardattn.audit(data.train, settings=small),
        "error analysis": analysis,
        "error browser": views.browse_errors(analysis),
        "explorer": hardattn.explore(model, source, target, tags),
        "predictions": runs.predict_file(model, words="ev\tN;PL"),
    }


def describe():
    surface = {}
    for path, names in MODULES.items():
        module = import_module(path)
        for name in names or module.__all__:
            value = getattr(module, name)
            is_enum = value is hardattn.Action
            surface[f"{path}.{name}"] = {
                "()": arguments(value) if callable(value) and not is_enum else None,
                **(members(value) if inspect.isclass(value) else {}),
            }
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        surface |= {name: members(value) for name, value in returned_objects(folder).items()}
    surface["settings"] = dict.fromkeys(asdict(hardattn.make_settings(**SETTINGS)))
    return surface


if __name__ == "__main__":
    lines = [f"{json.dumps(name)}: {json.dumps(value)}" for name, value in describe().items()]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    Path(__file__).with_suffix(".json").write_text(text, encoding="utf-8")
