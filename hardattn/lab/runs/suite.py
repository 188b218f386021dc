"""Run notebooks in order through papermill, and write their report."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hardattn.data.outputs import Output, Owner
from hardattn.lab.runs.catalogue import notebooks_in
from hardattn.lab.runs.execution import execute
from hardattn.lab.runs.parameters import Parameters, check_names, check_types, declared_parameters
from hardattn.lab.runs.record import UNFINISHED, metrics_output
from hardattn.lab.runs.report import check_report, write_report
from hardattn.metrics import Metrics


def run_suite(notebooks: Path, output_dir: Path, **parameters: Any) -> Path:
    """Run a folder's notebooks, print their test scores, and return the path of the report."""
    return run_notebooks(notebooks_in(notebooks), output_dir, parameters)


def run_notebooks(
    notebooks: Sequence[Path], output_dir: Path, parameters: Parameters, overwrite: bool = False
) -> Path:
    """Run each notebook with the parameters that it declares, and return the report's path.

    The parameters and the files to be written are checked before the first notebook starts.
    """
    declared = {notebook: declared_parameters(notebook) for notebook in notebooks}
    if None not in declared.values():
        check_names(parameters, {name: None for d in declared.values() for name in d or {}})
    for defaults in declared.values():
        check_types(parameters, defaults or {})
    output_dir = output_dir.expanduser().resolve()
    report, folder = output_dir / "report.html", output_dir / "notebooks"
    check_report(notebooks, report, overwrite)
    copies = {
        n: Output(folder / n.name, "notebook", _owner, overwrite, notebooks) for n in declared
    }
    for notebook, copy in copies.items():
        copy.check()
        metrics_output(output_dir / f"{notebook.stem}.json", overwrite).check()

    scores = []
    for notebook, defaults in declared.items():
        print(f"Running {notebook.stem} ...", flush=True)
        own = {name: v for name, v in parameters.items() if defaults is None or name in defaults}
        written = output_dir / f"{notebook.stem}.json"
        if overwrite:
            written.unlink(missing_ok=True)  # Most notebooks cannot be told to replace it.
            own |= {"overwrite": True} if "overwrite" in (defaults or {}) else {}
        _execute_into(copies[notebook], notebook, {**own, "output_dir": str(output_dir)})
        metrics = json.loads(written.read_bytes()) if written.exists() else {}
        if metrics.get("test"):
            mark = "" if metrics.get("finished", True) else UNFINISHED
            scores.append(
                f"{notebook.stem} on {metrics['data']}{mark}: {Metrics(**metrics['test'])}"
            )
    write_report([copy.path for copy in copies.values()], scores, report, overwrite)
    if scores:
        print("\nTest scores", *scores, sep="\n")
    print(f"\nReport: {report}")
    return report


def _execute_into(copy: Output, notebook: Path, parameters: Parameters) -> None:
    # papermill rewrites its file after every cell, so it works on a temporary one.
    copy.path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        executed = Path(folder, notebook.name)
        try:
            execute(notebook, executed, parameters)
        finally:
            if executed.exists():
                copy.write(executed.read_bytes())


def _owner(old: bytes) -> Owner:
    executed_by_us = "output_dir" in json.loads(old)["metadata"]["papermill"]["parameters"]
    return "ours" if executed_by_us else "theirs"
