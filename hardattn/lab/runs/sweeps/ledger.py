"""A sweep's output folder: which runs are finished, their table and their predictions."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from hardattn.files import write_atomically
from hardattn.lab.runs.data import safe_name
from hardattn.lab.runs.sweeps.languages import Language
from hardattn.lab.runs.sweeps.plan import Run
from hardattn.lab.runs.sweeps.table import FAILED, FINISHED, SCORES, TABLE, write_sweep
from hardattn.lab.runs.sweeps.worker import ANSWERS, MODEL, TRAINING, Outcome


class Ledger:
    def __init__(self, folder: Path, runs: list[Run], *, score_test: bool) -> None:
        self.folder, self.runs = folder, runs
        self.splits = ["dev", "test"] if score_test else ["dev"]
        self.finished: dict[Run, dict[str, Any]] = {}  # scores by split, and training's cost
        self.errors: dict[Run, str] = {}
        languages = {run.language for run in runs}
        inputs = {path.resolve() for language in languages for path in language.files.values()}
        for path in (folder / TABLE, *map(self._prediction_file, languages)):
            if path.resolve() in inputs:
                raise FileExistsError(f"{path} is one of your input files: change output_dir.")
        for run in runs:
            self._take_stock(run)

    @property
    def waiting(self) -> list[Run]:
        return [run for run in self.runs if run not in self.finished and run not in self.errors]

    def model_file(self, run: Run) -> Path:
        return self.folder / run.folder / MODEL

    def keep(self, run: Run, outcome: Outcome) -> None:
        for name, content in outcome.files.items():
            write_atomically(self.folder / run.folder / name, content)
        if outcome.error:
            self.errors[run] = outcome.error
        else:
            self._take_stock(run)

    def _read(self, run: Run, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / run.folder / name).read_bytes())
        except (FileNotFoundError, ValueError):
            return {}

    def _take_stock(self, run: Run) -> None:
        """Test scores are worked out here and now, so asking for them later repeats no run."""
        answers, training = self._read(run, ANSWERS), self._read(run, TRAINING)
        if (
            answers.get("questions") == run.language.questions_hash
            and self.model_file(run).exists()
        ):
            self.finished[run] = {"dev": answers["dev"] or {}, "seconds": training.get("seconds")}
            if "test" in self.splits:
                self.finished[run]["test"] = asdict(run.language.score(answers["predictions"]))

    def dev_accuracy(self, run: Run) -> float | None:
        return self.finished[run]["dev"].get("accuracy")

    def _chosen(self) -> dict[Language, Run]:
        """Of each language's largest ensembles, or else of its models, the best on dev."""

        def merit(run: Run) -> tuple[int, float]:
            return len(run.members), self.dev_accuracy(run) or 0.0

        ranked = sorted((run for run in self.runs if run in self.finished), key=merit, reverse=True)
        return {run.language: run for run in reversed(ranked)}

    def _prediction_file(self, language: Language) -> Path:
        return self.folder / "predictions" / f"{safe_name(language.name)}.tsv"

    def write_predictions(self) -> None:
        for language, run in self._chosen().items():
            language.write(self._read(run, ANSWERS)["predictions"], self._prediction_file(language))

    def write_table(self) -> None:
        """A row for each run and scored split."""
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
                "status": FINISHED if result else FAILED if run in self.errors else "waiting",
                "error": self.errors.get(run, ""),
                "folder": run.folder.as_posix(),
            }
            for split in self.splits:
                scores = {name: result.get(split, {}).get(name) for name in (*SCORES, "count")}
                rows.append(described | {"split": split} | scores | outcome)
        write_sweep(pd.DataFrame(rows, dtype=object), self.folder / TABLE)
