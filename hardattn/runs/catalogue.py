"""Find the notebooks that come with hardattn."""

from pathlib import Path

from hardattn.errors import SettingsError, suggestion


def _notebooks_in(folder: Path) -> list[Path]:
    """Return the numbered notebooks of a folder, in order."""
    return sorted(folder.glob("[0-9]*.ipynb"))


def packaged_notebooks() -> list[Path]:
    """Return our notebooks, which a wheel has inside the package and a checkout has beside it."""
    here = Path(__file__).resolve().parent
    return _notebooks_in(here / "notebooks") or _notebooks_in(here.parents[1] / "notebooks")


def appendices() -> list[Path]:
    """Return the Markdown pages to which our notebooks link."""
    folder = packaged_notebooks()[0].parent
    return [folder / "glossary.md", folder / "bibliography.md"]


def find_notebooks(names: list[str]) -> list[Path]:
    """Return the notebooks for names that are files, folders or starts of names, such as 02.

    The user's copies, in ./notebooks or the current folder, are preferred to the packaged ones.
    """
    known = {notebook.name: notebook for notebook in packaged_notebooks()}
    folders = map(_notebooks_in, (Path("notebooks"), Path()))
    own = next((found for found in folders if any(n.name in known for n in found)), [])
    if not names:
        return own or list(known.values())
    known |= {notebook.name: notebook for notebook in own}
    chosen = []
    for name in names:
        path = Path(name).expanduser()
        if path.is_file():
            chosen.append(path)
        elif path.is_dir() and _notebooks_in(path):
            chosen += _notebooks_in(path)
        elif matches := [known[key] for key in sorted(known) if key.startswith(name)]:
            chosen += matches
        else:
            stems = sorted(notebook.stem for notebook in known.values())
            hint = suggestion(path.stem, stems) or f" There are: {', '.join(stems)}."
            raise SettingsError(f"There is no notebook {name!r}.{hint}")
    return chosen
