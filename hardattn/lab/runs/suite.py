"""Running notebooks in order through papermill."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hardattn.lab.runs.catalogue import notebooks_in
from hardattn.lab.runs.execution import execute
from hardattn.lab.runs.parameters import Parameters, check_names, check_types, declared_parameters
from hardattn.lab.runs.report import write_report
from hardattn.metrics import Metrics


def run_suite(notebooks: Path, output_dir: Path, **parameters: Any) -> Path:
    """Run a folder's notebooks, print their test scores, and return the path of the report."""
    return run_notebooks(notebooks_in(notebooks), output_dir, parameters)


def run_notebooks(notebooks: Sequence[Path], output_dir: Path, parameters: Parameters) -> Path:
    """Each notebook gets the parameters that it declares. All are checked before the first runs."""
    declared = {notebook: declared_parameters(notebook) for notebook in notebooks}
    if None not in declared.values():
        check_names(parameters, {name: None for d in declared.values() for name in d or {}})
    for defaults in declared.values():
        check_types(parameters, defaults or {})

    output_dir = output_dir.expanduser().resolve()
    (output_dir / "notebooks").mkdir(parents=True, exist_ok=True)
    executed, scores = [], []
    for notebook, defaults in declared.items():
        executed.append(output_dir / "notebooks" / notebook.name)
        if executed[-1] == notebook.resolve():
            raise FileExistsError(f"Running would replace {notebook}: choose another output_dir.")
        print(f"Running {notebook.stem} ...", flush=True)
        own = {name: v for name, v in parameters.items() if defaults is None or name in defaults}
        execute(notebook, executed[-1], {**own, "output_dir": str(output_dir)})
        written = output_dir / f"{notebook.stem}.json"
        metrics = json.loads(written.read_bytes()) if written.exists() else {}
        if metrics.get("test"):
            scores.append(f"{notebook.stem} on {metrics['data']}: {Metrics(**metrics['test'])}")
    report = output_dir / "report.html"
    write_report(executed, scores, report)
    if scores:
        print("\nTest scores", *scores, sep="\n")
    print(f"\nReport: {report}")
    return report


if __name__ == "__main__":
    run_suite(Path("notebooks"), Path("results"))
