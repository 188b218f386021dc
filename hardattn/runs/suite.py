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
from hardattn.runs.execution import execute
from hardattn.runs.parameters import Parameters, check_names, check_types, declared_parameters
from hardattn.runs.record import UNFINISHED
from hardattn.runs.report import check_report, write_report
from hardattn.runs.report_views import KERNEL_FLAG, without_views
from hardattn.settings import make_settings
from hardattn.training.parallel import side_by_side


def run_notebooks(
    notebooks: Sequence[Path], output_dir: Path, parameters: Parameters, overwrite: bool = False
) -> Path:
    """Run each notebook with the parameters that it declares, and return the report's path.

    The parameters and the files to be written are checked before the first notebook starts. If
    the settings give several `threads`, that many independent notebooks run at once.
    """
    declared = {notebook: declared_parameters(notebook) for notebook in notebooks}
    if None not in declared.values():
        check_names(parameters, {name: None for d in declared.values() for name in d or {}})
    for defaults in declared.values():
        check_types(parameters, defaults or {})
    output_dir = output_dir.expanduser().resolve()
    report, folder = output_dir / "report.html", output_dir / "notebooks"
    check_report(notebooks, report, overwrite)
    copies = {n: Output(folder / n.name, "notebook", overwrite, notebooks) for n in declared}
    for notebook, copy in copies.items():
        copy.check()
        Output(output_dir / f"{notebook.stem}.json", "metrics", overwrite).check()

    threads = thread_count(_asked_threads(parameters))
    waves = _waves(list(declared)) if threads > 1 else [[notebook] for notebook in declared]
    scores: list[str] = []
    # papermill rewrites its file after every cell, and that file holds weights for the report.
    with tempfile.TemporaryDirectory() as scratch:
        for wave in waves:
            print(f"Running {', '.join(notebook.stem for notebook in wave)} ...", flush=True)
            given = parameters
            if len(wave) > 1:
                given = {**parameters, "settings": parameters.get("settings", {}) | {"threads": 1}}
            jobs = []
            for notebook in wave:
                defaults = declared[notebook]
                own = {name: v for name, v in given.items() if defaults is None or name in defaults}
                if overwrite:  # Most notebooks cannot be told to replace their JSON, so claim it.
                    if (written := output_dir / f"{notebook.stem}.json").exists():
                        Output(written, "metrics", overwrite).write(b"{}\n")
                    own |= {"overwrite": True} if "overwrite" in (defaults or {}) else {}
                own["output_dir"] = str(output_dir)
                jobs.append(partial(_execute_into, copies[notebook], scratch, notebook, own))
            list(side_by_side(jobs, threads))
            scores += filter(None, (_test_score(output_dir / f"{each.stem}.json") for each in wave))
        write_report([Path(scratch, each.name) for each in declared], scores, report, overwrite)
    if scores:
        print("\nTest scores", *scores, sep="\n")
    print(f"\nReport: {report}")
    return report


def _asked_threads(parameters: Parameters) -> int | None:
    return make_settings(threads=parameters.get("settings", {}).get("threads")).threads


def _waves(notebooks: Sequence[Path]) -> list[list[Path]]:
    """Group the neighbours whose metadata names the same wave. They need nothing of each other."""

    def wave_of(notebook: Path) -> object:
        metadata = json.loads(notebook.read_bytes())["metadata"]
        return metadata.get("hardattn", {}).get("wave", notebook)

    return [list(wave) for _, wave in groupby(notebooks, wave_of)]


def _test_score(written: Path) -> str | None:
    metrics = json.loads(written.read_bytes()) if written.exists() else {}
    if not metrics.get("test"):
        return None
    mark = "" if metrics.get("finished", True) else UNFINISHED
    return f"{written.stem} on {metrics['data']}{mark}: {Metrics(**metrics['test'])}"


def _execute_into(
    copy: Output, scratch: str, notebook: Path, parameters: Parameters, _on_step: object
) -> None:
    copy.path.parent.mkdir(parents=True, exist_ok=True)
    executed = Path(scratch, notebook.name)
    try:
        execute(notebook, executed, parameters, [KERNEL_FLAG])
    finally:
        # If papermill could not write all of its file, its own error is the one to show.
        with suppress(FileNotFoundError, json.JSONDecodeError, UnicodeDecodeError):
            copy.write(without_views(executed))
