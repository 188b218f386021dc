"""`hardattn init`: copy the notebooks to a folder."""

from argparse import Namespace
from pathlib import Path

from hardattn.runs.catalogue import appendices, packaged_notebooks
from hardattn.storage.files import write_atomically


def run(flags: Namespace) -> None:
    """Copy the notebooks and appendices that the folder lacks, and say what happened to each."""
    folder = Path(flags.folder).expanduser()
    for notebook in packaged_notebooks() + appendices():
        copy, content = folder / notebook.name, notebook.read_bytes()
        if not copy.exists():
            write_atomically(copy, content)
            print(f"{copy}: copied")
        elif copy.read_bytes() == content:
            print(f"{copy}: up to date")
        else:
            print(f"{copy}: kept, because yours differs. Rename it to get a fresh copy.")
    print(f'\nOpen them with: jupyter lab "{folder}"')
