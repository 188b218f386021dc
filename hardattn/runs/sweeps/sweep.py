"""Hand a grid's runs to the workers, and write their files, the table and the predictions."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import AbstractContextManager, suppress
from functools import partial

import pandas as pd
from tqdm import tqdm

from hardattn.data.formats import safe_name
from hardattn.data.outputs import Output
from hardattn.errors import warn
from hardattn.runs.sweeps.code_version import installed_version, versions_in
from hardattn.runs.sweeps.export import as_csv
from hardattn.runs.sweeps.grid import Grid
from hardattn.runs.sweeps.languages import Language
from hardattn.runs.sweeps.plan import SweepRun, plan_runs
from hardattn.runs.sweeps.table import SCORES, TABLE
from hardattn.runs.sweeps.workers import ANSWERS, RUN_FILES, JobResult, Workers
from hardattn.storage.files import write_atomically

_HOW_TO_GO_ON = "Finished runs are kept, and the same command does the others."


class Sweep:
    """A grid's runs and their output folder.

    Raises:
        FileExistsError: The sweep would replace one of its inputs or a file of the user's.
    """

    def __init__(self, grid: Grid, languages: list[Language], overwrite: bool) -> None:
        self.folder, self.installed_version = grid.folder, installed_version()
        self.runs = plan_runs(grid, languages, self.installed_version)
        for run in self.runs:
            run.read_scores()
        inputs = {path for language in languages for path in language.files.values()}
        self._output = partial(Output, kind="sweep results", overwrite=overwrite, inputs=inputs)
        self._table = self._output(self.folder / TABLE)
        run_files = (self._output(run.file(name)) for run in self.waiting for name in RUN_FILES)
        for output in (self._table, *map(self._predictions, languages), *run_files):
            with suppress(PermissionError, IsADirectoryError):  # These draw a warning later.
                output.check()

    @property
    def waiting(self) -> list[SweepRun]:
        """The runs that have neither finished nor failed."""
        return [run for run in self.runs if run.status == "waiting"]

    def keep_earlier_results(self) -> None:
        """If the table is from another version, copy it and the predictions to a new folder."""
        table = self._table.path
        text = table.read_text("utf-8", errors="replace") if table.is_file() else ""
        if versions_in(text) - {self.runs[0].version}:
            kept = self.folder / f"earlier-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
            for file in (table, *self.folder.glob("predictions/*.tsv")):
                write_atomically(kept / file.relative_to(self.folder), file.read_bytes(), like=file)
            problem = "The results so far are from another version of hardattn"
            _say(f"{problem}, so they are not mixed with the new ones. They are kept in {kept}.")

    def do_runs(self, workers: AbstractContextManager[Workers]) -> None:
        """Do any waiting runs, and write the results even if the sweep is stopped."""
        if not self.waiting:
            return self._write_results()
        with workers as pool:
            try:
                self._write_table()
                # With disable=None the bar shows only in a terminal, so a log has a line per run.
                ended = self._ended_runs(pool)
                for run, result in tqdm(ended, total=len(self.waiting), disable=None, smoothing=0):
                    self._keep(run, result)
            except KeyboardInterrupt:
                _say(f"\nStopping. {_HOW_TO_GO_ON}")
                raise
            finally:
                self._write_results()

    def _ended_runs(self, workers: Workers) -> Iterator[tuple[SweepRun, JobResult]]:
        """Start each waiting run once its members have ended, and yield the runs as they end."""
        running: dict[Future[JobResult], SweepRun] = {}
        tried = set()
        while waiting := self.waiting:
            unended, started = set(waiting), set(running.values())
            ready = [r for r in waiting if r not in started and unended.isdisjoint(r.members)]
            for run in ready[: workers.capacity - len(running)]:
                if lost := [member for member in run.members if member.error]:
                    yield run, JobResult({}, f"Its member failed ({lost[0]}).")
                else:
                    running[workers.submit(run.job(self.installed_version))] = run
            # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                run = running.pop(future)
                if future.cancelled() or isinstance(error := future.exception(), CancelledError):
                    raise OSError(f"The scheduler was lost. {_HOW_TO_GO_ON}")
                if error is None:
                    yield run, future.result()
                elif run in tried:
                    yield run, JobResult({}, f"{type(error).__name__}: {error}")
                tried.add(run)  # If its worker or its kernel was killed, it waits for a second try.

    def _keep(self, run: SweepRun, result: JobResult) -> None:
        """Save the files that a worker sent, and report how the run has ended."""
        for name, content in result.files.items():
            self._output(run.file(name)).write(content)
        run.read_scores()
        if not run.scores:
            run.error = result.error or "Its answers are not those to the test rows."
            outcome = f"FAILED {run.error}"
        else:
            dev = run.scores["dev"]
            outcome = f"dev accuracy {dev['accuracy']:.1%}" if dev else "no dev rows to score"
        _say(f"[{len(self.runs) - len(self.waiting)}/{len(self.runs)}] {run}: {outcome}")
        self._write_table()

    def table(self) -> pd.DataFrame:
        """Return a row for each run and scored split."""
        chosen, rows = set(self._chosen().values()), []
        varied = dict.fromkeys(name for run in self.runs for name in run.varied)
        for run in self.runs:
            for split in ["dev", "test"] if run.grid.score_test else ["dev"]:
                row = {
                    "language": run.language.name,
                    "system": run.system,
                    "decoder": run.decoder,
                    **{f"settings.{name}": str(run.varied.get(name, "")) for name in varied},
                    "seed": run.seed,
                    "models": len(run.members) or 1,
                    "split": split,
                    **{name: run.scores.get(split, {}).get(name) for name in (*SCORES, "count")},
                    "seconds": run.seconds,
                    "chosen": run in chosen,
                    "status": run.status,
                    "error": run.error,
                    "folder": run.folder.as_posix(),
                }
                rows.append(row)
        return pd.DataFrame(rows, dtype=object)

    def _chosen(self) -> dict[Language, SweepRun]:
        """Return each language's best run on dev, among its largest ensembles if it has any."""
        finished = [run for run in reversed(self.runs) if run.scores]  # The first wins a tie.
        finished.sort(key=lambda run: (len(run.members), run.scores["dev"].get("accuracy", 0)))
        return {run.language: run for run in finished}

    def _predictions(self, language: Language) -> Output:
        # The log stays out of predictions/, since users submit all of that folder to a shared task.
        path = self.folder / "predictions" / f"{safe_name(language.name)}.tsv"
        return self._output(path, log_folder=self.folder)

    def _write_results(self) -> None:
        for language, run in self._chosen().items():
            content = language.as_tsv(run.read(ANSWERS)["predictions"])
            _write_or_warn(self._predictions(language), content)
        self._write_table()

    def _write_table(self) -> None:
        _write_or_warn(self._table, as_csv(self.table()))


def _say(message: str) -> None:
    with tqdm.external_write_mode():
        print(message, flush=True)


def _write_or_warn(output: Output, content: bytes) -> None:
    try:
        output.write(content)
    except OSError as error:  # On Windows, a spreadsheet locks the file that it shows.
        warn(
            f"{output.path} could not be brought up to date ({error.strerror or error}). If it is "
            "open in a spreadsheet, close it. No run is lost: the sweep writes the file when it "
            "can, and so does the same command if you run it again."
        )
