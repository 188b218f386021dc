"""Keep track of a sweep's finished runs, and write their files, table and predictions."""

import hashlib
import json
import warnings
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from hardattn.data.outputs import Output
from hardattn.runs.project import safe_name
from hardattn.runs.sweeps.code_version import installed_version, versions_in
from hardattn.runs.sweeps.export import as_csv
from hardattn.runs.sweeps.grid import Grid
from hardattn.runs.sweeps.languages import Language
from hardattn.runs.sweeps.plan import SweepRun, plan_runs
from hardattn.runs.sweeps.table import SCORES, TABLE
from hardattn.runs.sweeps.workers import ANSWERS, MODEL, RUN_FILES, TRAINING, Job, JobResult
from hardattn.storage.files import write_atomically


class Ledger:
    """A sweep's output folder, and what is known about each run.

    Raises:
        FileExistsError: The sweep would replace one of its inputs or a file of the user's.
    """

    def __init__(self, grid: Grid, data: list[Language], folder: Path, overwrite: bool) -> None:
        self.folder, self.installed_version = folder, installed_version()
        self.runs = plan_runs(grid, data, folder, self.installed_version)
        self.splits = ["dev", "test"] if grid.score_test else ["dev"]
        self.finished: dict[SweepRun, dict[str, Any]] = {}  # Each has its scores and its seconds.
        self.errors: dict[SweepRun, str] = {}
        for run in self.runs:
            self._read_results(run)

        inputs = {path for language in data for path in language.files.values()}
        self._output = partial(Output, kind="sweep results", overwrite=overwrite, inputs=inputs)
        self._table = self._output(folder / TABLE)
        paths = {each: folder / "predictions" / f"{safe_name(each.name)}.tsv" for each in data}
        # The log stays out of predictions/, since users submit all of that folder to a shared task.
        self._predictions = {each: self._output(paths[each], log_folder=folder) for each in paths}
        run_files = (folder / run.folder / name for run in self.waiting for name in RUN_FILES)
        for output in (self._table, *self._predictions.values(), *map(self._output, run_files)):
            with suppress(PermissionError, IsADirectoryError):  # These draw a warning later.
                output.check()

    @property
    def waiting(self) -> list[SweepRun]:
        """The runs that have neither finished nor failed."""
        return [run for run in self.runs if run not in self.finished and run not in self.errors]

    def job(self, run: SweepRun) -> Job:
        """Return what a worker needs. A run that has its model only predicts new test rows."""
        used = run.members or ([run] if self._model_file(run).exists() else [])
        models = {f"{n}-{MODEL}": self._model_file(m).read_bytes() for n, m in enumerate(used)}
        parameters = {
            "model_files": list(models),
            "decoder": run.decoder,
            "settings": {"verbose": False, "snapshots": 0} | run.settings | {"seed": run.seed},
            "full_training": run.grid.full_training,
        }
        return Job(self.installed_version, parameters, {"data": run.language.packed} | models)

    def keep(self, run: SweepRun, result: JobResult) -> None:
        """Save the files that a worker sent, and note whether the run finished or failed."""
        for name, content in result.files.items():
            self._output(self.folder / run.folder / name).write(content)
        if result.error:
            self.errors[run] = result.error
        else:
            self._read_results(run)

    def _model_file(self, run: SweepRun) -> Path:
        return self.folder / run.folder / MODEL

    def _read(self, run: SweepRun, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / run.folder / name).read_bytes())
        except (FileNotFoundError, ValueError):
            return {}

    def _read_results(self, run: SweepRun) -> None:
        """Note a run if its files are complete. Test is scored here, from the saved answers."""
        answers, training = self._read(run, ANSWERS), self._read(run, TRAINING)
        is_current = answers.get("questions") == run.language.questions_hash
        if is_current and self._model_file(run).exists():
            self.finished[run] = {"dev": answers["dev"] or {}, "seconds": training.get("seconds")}
            if "test" in self.splits:
                self.finished[run]["test"] = asdict(run.language.score(answers["predictions"]))

    def dev_accuracy(self, run: SweepRun) -> float | None:
        """Return a finished run's accuracy on dev, or None if there are no dev rows."""
        return self.finished[run]["dev"].get("accuracy")

    def _chosen(self) -> dict[Language, SweepRun]:
        """Return each language's best run on dev, among its largest ensembles if it has any."""

        def merit(run: SweepRun) -> tuple[int, float]:
            return len(run.members), self.dev_accuracy(run) or 0.0

        ranked = sorted((run for run in self.runs if run in self.finished), key=merit, reverse=True)
        return {run.language: run for run in reversed(ranked)}

    def keep_earlier_results(self) -> Path | None:
        """If the table is from another version, copy it and the predictions to a new folder."""
        table = self._table.path
        text = table.read_text("utf-8", errors="replace") if table.is_file() else ""
        if versions_in(text) <= {self.runs[0].version}:
            return None
        kept = self.folder / f"earlier-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
        for file in (table, *self.folder.glob("predictions/*.tsv")):
            write_atomically(kept / file.relative_to(self.folder), file.read_bytes(), like=file)
        return kept

    def write_results(self) -> None:
        """Write each language's prediction file from its chosen run, and the table."""
        for language, run in self._chosen().items():
            content = language.as_tsv(self._read(run, ANSWERS)["predictions"])
            _write_or_warn(self._predictions[language], content)
        self.write_table()

    def write_table(self) -> None:
        """Write results.csv as it stands now."""
        _write_or_warn(self._table, as_csv(pd.DataFrame(self.rows(), dtype=object)))

    def rows(self) -> list[dict[str, Any]]:
        """Return a row of the table for each run and scored split."""
        chosen, rows = set(self._chosen().values()), []
        varied = dict.fromkeys(name for run in self.runs for name in run.varied)
        for run in self.runs:
            result = self.finished.get(run, {})
            described = {
                "language": run.language.name,
                "system": run.system,
                "decoder": run.decoder,
                **{f"settings.{name}": str(run.varied.get(name, "")) for name in varied},
                "seed": run.seed,
                "models": len(run.members) or 1,
            }
            outcome = {
                "seconds": result.get("seconds"),
                "chosen": run in chosen,
                "status": "finished" if result else "failed" if run in self.errors else "waiting",
                "error": self.errors.get(run, ""),
                "folder": run.folder.as_posix(),
            }
            for split in self.splits:
                scores = {name: result.get(split, {}).get(name) for name in (*SCORES, "count")}
                rows.append(described | {"split": split} | scores | outcome)
        return rows


def _write_or_warn(output: Output, content: bytes) -> None:
    try:
        output.write(content)
    except OSError as error:  # On Windows, a spreadsheet locks the file that it shows.
        warnings.warn(
            f"{output.path} could not be brought up to date ({error.strerror or error}). If it is "
            "open in a spreadsheet, close it. No run is lost: the sweep writes the file when it "
            "can, and so does the same command if you run it again.",
            stacklevel=1,
        )
