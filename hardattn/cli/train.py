"""`hardattn train`: train a model on all the pairs of a file."""

import argparse
import sys
import warnings
from contextlib import redirect_stdout
from pathlib import Path

from hardattn.cli.flags import open_input, reading_options, settings_in
from hardattn.data.choices import SUFFIX, read_choice
from hardattn.data.corrections import corrected, corrections_in
from hardattn.data.formats import read_bytes, table_of
from hardattn.data.options import FLAGS, ReadOptions
from hardattn.data.reader import read_file, read_pairs
from hardattn.data.training_file import UNTRAINED, TrainingFile, training_on
from hardattn.dataset import RawDataset, match_features
from hardattn.errors import SettingsError
from hardattn.settings import make_settings


def run(flags: argparse.Namespace) -> None:
    """Train and save the model. All that this prints goes to standard error."""
    path, given, file = Path(flags.output).expanduser(), reading_options(flags), flags.file
    if path.suffix != ".safetensors":
        raise SettingsError(f"A model's name ends in .safetensors: pass -o {path}.safetensors")
    chosen = settings_in(flags.settings)
    if chosen.keys() & {"name", "save_path"}:
        raise SettingsError("-o says where the model is saved: leave out --name and --save-path.")
    place = {"name": path.stem, "save_path": path.parent, "overwrite": flags.overwrite}
    settings = make_settings(**chosen | place)
    if file.endswith(SUFFIX):
        named, saved = read_choice(Path(file))
        file, given = str(named), saved | given
    options = ReadOptions.from_dict(given, FLAGS)

    def read(file: str, training: TrainingFile = UNTRAINED) -> RawDataset:
        opened, name = open_input(file)
        with opened as stream:
            table = table_of(read_bytes(stream), Path(name), options, training)
        print((data := read_pairs(table)).description)
        return data

    with redirect_stdout(sys.stderr):
        train = read(file)
        if flags.checked:
            usual = ReadOptions(normalize=options.normalize)
            checked = corrections_in(read_file(flags.checked, usual, training_on(train)))
            print(f"{len(checked):,} decision(s) in {flags.checked} override or join those rows.")
            has_tags = train.features is not None
            train = corrected(train, match_features(checked, flags.checked, use_features=has_tags))
        dev = read(flags.dev, training_on(train)) if flags.dev else None

        from hardattn.metrics import evaluate  # A faulty file is refused before PyTorch loads.
        from hardattn.transducer import Transducer

        model = Transducer(settings).fit(train, dev)
        if dev:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                answers = model.predict(dev.sources, dev.features)
            print(f"{flags.dev}: {evaluate(answers, dev.gold_targets, dev.sources, dev.features)}")
        print(f"The model is saved as {path}.")
