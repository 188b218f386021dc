"""`hardattn run`: check the parameters, run notebooks with them, and write their report."""

import sys
from argparse import Namespace
from pathlib import Path

import yaml
from papermill.exceptions import PapermillExecutionError

from hardattn.cli.arguments import value_of
from hardattn.errors import SettingsError
from hardattn.runs.catalogue import find_notebooks
from hardattn.runs.parameters import Parameters, check_names, check_types, declared_parameters


def run(flags: Namespace) -> None:
    """Run the notebooks, unless a parameter is unknown or has the wrong type."""
    notebooks = find_notebooks(flags.notebooks)
    declared = [declared_parameters(notebook) for notebook in notebooks]
    defaults = {name: default for each in declared for name, default in (each or {}).items()}
    parameters: Parameters = {}
    for text in flags.yaml or []:
        if not isinstance(mapping := _from_yaml(text), dict):
            raise SettingsError(f"-y takes a mapping like 'settings: {{seed: 1}}', not {text!r}.")
        parameters |= mapping
    for name, text in flags.pairs or []:
        # Where the default is text, the word 007 must not become a number.
        parameters[name] = text if isinstance(defaults.get(name), str) else _typed(text)
    check_types(parameters, defaults | {"output_dir": ""})
    output_dir = Path(parameters.pop("output_dir", "results"))
    if None not in declared:  # A notebook without a parameters cell takes any name.
        check_names(parameters, defaults)

    from hardattn.runs.suite import run_notebooks  # A mistake is refused before PyTorch loads.

    try:
        run_notebooks(notebooks, output_dir, parameters, flags.overwrite)
    except PapermillExecutionError as error:
        place = f"The notebook, up to that error, is in {output_dir / 'notebooks'}."
        sys.exit(f"hardattn: {error.ename}: {error.evalue}\n{place}")


def _typed(text: str) -> object:
    number = value_of(text)  # YAML would read 1e-3 as text.
    return number if isinstance(number, int | float) or text == "None" else _from_yaml(text)


def _from_yaml(text: str) -> object:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise SettingsError(f"{text!r} is not YAML: {error}") from error
