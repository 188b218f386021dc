"""Running every notebook in order through papermill."""

import json
from pathlib import Path
from typing import Any

import papermill
from traitlets.config import Config

from hardattn.metrics import Metrics
from hardattn.runs.report import write_report


def run_suite(notebooks: Path, output_dir: Path, **parameters: Any) -> Path:
    """Run the notebooks, print their test scores, and return the path of the report."""
    output_dir = output_dir.resolve()
    (output_dir / "notebooks").mkdir(parents=True, exist_ok=True)
    executed, scores = [], []
    for notebook in sorted(notebooks.glob("[0-9]*.ipynb")):
        print(f"Running {notebook.stem} ...", flush=True)
        executed.append(output_dir / "notebooks" / notebook.name)
        papermill.execute_notebook(
            notebook,
            executed[-1],
            parameters={**parameters, "output_dir": str(output_dir)},
            progress_bar=False,
            config=Config(KernelManager=Config(transport_encryption="auto")),
        )
        metrics = json.loads((output_dir / f"{notebook.stem}.json").read_text(encoding="utf-8"))
        if metrics.get("test"):
            scores.append(f"{notebook.stem} on {metrics['data']}: {Metrics(**metrics['test'])}")
    report = output_dir / "report.html"
    write_report(executed, scores, report)
    print("\nTest scores", *scores, f"\nReport: {report}", sep="\n")
    return report


if __name__ == "__main__":
    run_suite(Path("notebooks"), Path("results"))
