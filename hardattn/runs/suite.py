"""Run notebooks in order through papermill, and write their report."""

import json
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path

from hardattn.data.outputs import Output
from hardattn.metrics import Metrics
from hardattn.models.devices import thread_count
from hardattn.runs.execution import execute, shareable
from hardattn.runs.parameters import Parameters, declared_parameters
from hardattn.runs.record import UNFINISHED
from hardattn.runs.report import KERNEL_FLAG, check_report, write_report
from hardattn.settings import make_settings
from hardattn.training.parallel import side_by_side


def run_notebooks(
    notebooks: Sequence[Path], output_dir: Path, parameters: Parameters, overwrite: bool = False
) -> Path:
    """Run each notebook with the parameters that it declares, and return the report's path.

    The files to be written are checked before the first notebook starts. If the settings give
    several `threads`, that many independent notebooks run at once.
    """
    # The notebooks get the folder as it was given, since their copies and their models record it.
    parameters = parameters | {"output_dir": str(output_dir.expanduser())}
    output_dir = output_dir.expanduser().resolve()
    report, folder = output_dir / "report.html", output_dir / "notebooks"
    check_report(notebooks, report, overwrite)
    copies = {n: Output(folder / n.name, "notebook", overwrite, notebooks) for n in notebooks}
    metrics = {n: Output(output_dir / f"{n.stem}.json", "metrics", overwrite) for n in notebooks}
    for output in (*copies.values(), *metrics.values()):
        output.check()

    settings = parameters.get("settings", {})
    threads = thread_count(make_settings(threads=settings.get("threads")).threads)
    # papermill rewrites its file after every cell, and that file holds weights for the report.
    with tempfile.TemporaryDirectory() as scratch:
        for _, neighbours in groupby(copies, _wave_of if threads > 1 else None):
            wave, given = list(neighbours), dict(parameters)
            print(f"Running {', '.join(notebook.stem for notebook in wave)} ...", flush=True)
            if len(wave) > 1:
                given["settings"] = settings | {"threads": 1}
            jobs = []
            for notebook in wave:
                # Most notebooks have no `overwrite`, so we make their JSON one of our outputs.
                if overwrite and metrics[notebook].path.exists():
                    metrics[notebook].write(b"{}\n")
                own = _own_parameters(notebook, given, overwrite)
                jobs.append(partial(_execute_into, copies[notebook], scratch, notebook, own))
            list(side_by_side(jobs, threads))
        scores = {n.stem: score for n in copies if (score := _test_score(metrics[n].path))}
        write_report([Path(scratch, each.name) for each in copies], scores, report, overwrite)
    if scores:
        print("\nTest scores", *scores.values(), sep="\n")
    print(f"\nReport: {report}")
    return report


def _wave_of(notebook: Path) -> object:
    """Return the wave in a notebook's metadata. Notebooks of a wave need nothing of each other."""
    return json.loads(notebook.read_bytes())["metadata"].get("hardattn", {}).get("wave", notebook)


def _own_parameters(notebook: Path, given: Parameters, overwrite: bool) -> Parameters:
    """Return the parameters that a notebook declares, or all if it has no parameters cell."""
    if (declared := declared_parameters(notebook)) is None:
        return given
    given = given | {"overwrite": True} if overwrite else given
    return {name: value for name, value in given.items() if name in {*declared, "output_dir"}}


def _test_score(written: Path) -> str | None:
    metrics = json.loads(written.read_bytes()) if written.exists() else {}
    if not metrics.get("test"):
        return None
    mark = "" if metrics.get("finished", True) else UNFINISHED
    return f"{written.stem} on {metrics['data']}{mark}: {Metrics(**metrics['test'])}"


def _execute_into(
    copy: Output, scratch: str, notebook: Path, parameters: Parameters, _on_step: object
) -> None:
    executed = Path(scratch, notebook.name)
    try:
        execute(notebook, executed, parameters, [KERNEL_FLAG])
    finally:
        # If papermill could not write all of its file, its own error is the one to show.
        with suppress(FileNotFoundError, json.JSONDecodeError, UnicodeDecodeError):
            copy.write(shareable(executed))
