"""Do one run on a worker. Files travel as bytes, so workers need no shared disk."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from hardattn.runs.parameters import Parameters
from hardattn.runs.sweeps.recipes import current_recipe
from hardattn.storage.files import write_atomically

# These are the files of a run. The answers come last, because they mark the run as finished.
RUN_FILES = "run.ipynb", "training.json", "model.safetensors", "answers.json"
NOTEBOOK, TRAINING, MODEL, ANSWERS = RUN_FILES


class Job(NamedTuple):
    """Everything that a worker needs for one run."""

    recipe: str
    parameters: Parameters
    data: bytes
    models: list[bytes]  # If there are any, the worker uses them and trains nothing.


class JobResult(NamedTuple):
    """The files that a run wrote, by name, and its error if it failed."""

    files: dict[str, bytes]
    error: str = ""


def run_job(job: Job, scratch: str) -> JobResult:
    """Run the notebook. A cell's error is returned, and any other is raised, to be tried again.

    The job works inside the folder `scratch`, which is removed even if the worker is killed.
    """
    from papermill.exceptions import PapermillExecutionError

    from hardattn.runs.execution import execute

    if job.recipe != current_recipe():
        return JobResult({}, "The worker's hardattn differs from the one that started the sweep.")
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        folder = Path(temporary).resolve()
        write_atomically(data_file := folder / "data", job.data)
        model_files = [folder / f"{number}.safetensors" for number in range(len(job.models))]
        for path, content in zip(model_files, job.models, strict=True):
            write_atomically(path, content)
        places = {
            "data_file": str(data_file),
            "model_files": list(map(str, model_files)),
            "output_dir": str(folder),
        }
        try:
            execute(Path(__file__).with_name(NOTEBOOK), folder / NOTEBOOK, job.parameters | places)
        except PapermillExecutionError as error:
            executed = {NOTEBOOK: (folder / NOTEBOOK).read_bytes()}
            return JobResult(executed, f"{error.ename}: {error.evalue}")
        paths = (folder / name for name in RUN_FILES)
        return JobResult({path.name: path.read_bytes() for path in paths if path.exists()})
