"""Build the wheel, install it in a new environment, and run the main job outside the checkout.

The new environment borrows this one's dependencies, so only the build backend is downloaded.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PACKED = {
    "hardattn": ("hardattn", ["**/*.py", "**/*.js", "**/*.css", "**/*.txt", "py.typed"]),
    "data": ("hardattn/corpora/bundled", ["*/*.tsv", "*/LICENSE"]),
    "notebooks": ("hardattn/runs/notebooks", ["[0-9][0-9]_*.ipynb"]),
}
SMALL = ["-p", "max_pairs", "60", "-p", "settings", "{epochs: 1, hidden_size: 16}"]


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.check_output(command, cwd=cwd, env=environment, text=True).strip()


def check(folder):
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
    run(*pip, "wheel", "--no-deps", ROOT, cwd=folder)
    [wheel] = folder.glob("*.whl")
    expected = {
        f"{packed}/{path.relative_to(ROOT / source).as_posix()}"
        for source, (packed, patterns) in PACKED.items()
        for pattern in patterns
        for path in (ROOT / source).glob(pattern)
    }
    with zipfile.ZipFile(wheel) as archive:
        missing = expected - set(archive.namelist())
    assert not missing, f"The wheel lacks {sorted(missing)}"

    venv.create(folder / "env")
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    python = scripts / "python"
    run(*pip, "--python", folder / "env", "install", "--no-deps", wheel, cwd=folder)
    site = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))", cwd=folder)
    Path(site, "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    found = "import importlib.util; print(importlib.util.find_spec('hardattn').origin)"
    assert run(python, "-c", found, cwd=folder).startswith(site), "The checkout is imported"

    work = folder / "my course"
    run(scripts / "hardattn", "init", work, cwd=folder)
    copies = sorted(path.name for path in work.iterdir())
    assert copies == sorted(path.name for path in ROOT.glob("notebooks/[0-9][0-9]_*.ipynb"))
    print(run(scripts / "hardattn", "run", "02", "06", "10", *SMALL, cwd=work))
    assert json.loads((work / "results/10_predict.json").read_bytes())["rows"] == 60
    assert "<svg" in (work / "results/report.html").read_text(encoding="utf-8")
    print(f"{wheel.name} works outside the checkout.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        check(Path(temporary).resolve())
