"""`hardattn train`: train a model on all the pairs of a file."""

import sys
import warnings
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path

from hardattn.cli.files import input_table, read_known_forms
from hardattn.data.choices import SUFFIX, read_choice
from hardattn.data.corrections import corrected, corrections_in
from hardattn.data.options import FLAGS, ReadOptions
from hardattn.data.reader import read_pairs
from hardattn.data.training_file import UNTRAINED, training_on
from hardattn.dataset import match_features
from hardattn.errors import SettingsError
from hardattn.settings import make_settings


def run(flags: Namespace) -> None:
    """Train and save the model. All that this prints goes to standard error."""
    path = Path(flags.output).expanduser()
    if path.suffix != ".safetensors":
        raise SettingsError(f"A model's name ends in .safetensors: pass -o {path}.safetensors")
    if flags.settings.keys() & {"name", "save_path"}:
        raise SettingsError("-o says where the model is saved: leave out --name and --save-path.")
    place = {"name": path.stem, "save_path": path.parent, "overwrite": flags.overwrite}
    settings = make_settings(**flags.settings | place)
    file, saved = read_choice(Path(flags.file)) if flags.file.endswith(SUFFIX) else (flags.file, {})
    options = ReadOptions.from_dict(saved | flags.reading, FLAGS)

    with redirect_stdout(sys.stderr):
        train, dev = read_pairs(input_table(str(file), options, UNTRAINED)), None
        print(train.description)
        if flags.checked:
            checked = corrections_in(read_known_forms(flags.checked, training_on(train)))
            print(f"{len(checked):,} decision(s) in {flags.checked} override or join those rows.")
            has_tags = train.features is not None
            train = corrected(train, match_features(checked, flags.checked, use_features=has_tags))
        if flags.dev:
            dev = read_pairs(input_table(flags.dev, options, training_on(train)))
            print(dev.description)

        from hardattn.transducer import Transducer  # A faulty file is refused before PyTorch loads.

        model = Transducer(settings).fit(train, dev)
        if dev:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                print(f"{flags.dev}: {model.metrics_on(dev)}")
        print(f"The model is saved as {path}.")
