"""What a Dask worker does: bytes come in and bytes go out, so it needs no shared disk."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from papermill.exceptions import PapermillExecutionError

from hardattn.lab.runs.execution import execute
from hardattn.lab.runs.parameters import Parameters
from hardattn.version import __version__

# What run.ipynb leaves in its output folder.
MODEL, TRAINING, ANSWERS, NOTEBOOK = (
    "model.safetensors",
    "training.json",
    "answers.json",
    "run.ipynb",
)


class Job(NamedTuple):
    version: str
    parameters: Parameters
    data: bytes
    models: list[bytes]  # to be used, where none is to be trained


class Outcome(NamedTuple):
    files: dict[str, bytes]
    error: str = ""


def run_job(job: Job) -> Outcome:
    """An error in the notebook is an outcome. Any other, such as a dead kernel, is raised."""
    from distributed import get_worker

    if job.version != __version__:
        return Outcome({}, f"The worker has hardattn {__version__}, not {job.version}.")
    # Dask clears this folder away even after a worker was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory) as temporary:
        folder = Path(temporary).resolve()
        (data_file := folder / "data").write_bytes(job.data)
        model_files = [folder / f"{number}.safetensors" for number in range(len(job.models))]
        for path, content in zip(model_files, job.models, strict=True):
            path.write_bytes(content)
        places = {
            "data_file": str(data_file),
            "model_files": list(map(str, model_files)),
            "output_dir": str(folder),
        }
        try:
            execute(Path(__file__).with_name(NOTEBOOK), folder / NOTEBOOK, job.parameters | places)
        except PapermillExecutionError as error:
            executed = {NOTEBOOK: (folder / NOTEBOOK).read_bytes()}
            return Outcome(executed, f"{error.ename}: {error.evalue}")
        # The answers come last, as they mark a run as finished.
        paths = (folder / name for name in (NOTEBOOK, TRAINING, MODEL, ANSWERS))
        return Outcome({path.name: path.read_bytes() for path in paths if path.exists()})
