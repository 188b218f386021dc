"""Install hardattn in a new environment, and run the main job outside the checkout.

By default it is a wheel of the working tree, and the environment borrows this one's dependencies,
so only the build backend is downloaded.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The package reads files of many kinds at run time: stubs, bundles, styles and templates.
PACKED = {
    "hardattn": ("hardattn", ["**/*.*"]),
    "data": ("hardattn/data/bundled", ["*/*.tsv", "*/LICENSE"]),
    "notebooks": ("hardattn/runs/notebooks", ["[0-9][0-9]_*.ipynb", "*.md"]),
}
LEFT_BY_TOOLS = {"__pycache__", ".ipynb_checkpoints", ".DS_Store"}
# lazy_loader finds each public name in a .pyi stub, and a view reads its bundle and its styles.
USE_PUBLIC_NAMES = """
import hardattn
from hardattn import course, runs, views

for package in (hardattn, course, runs, views):
    for name in package.__all__:
        getattr(package, name)
policy = {hardattn.Action.INSERTION: 0.5, hardattn.Action.DELETE: 0.5}
hardattn.explore(policy, "a", "b").save_html("explorer.html")
"""
SMALL = ["-p", "max_pairs", "60", "-p", "settings", "{epochs: 1, hidden_size: 16}"]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.check_output(command, cwd=cwd, env=environment, text=True).strip()


def install(folder, *, git, fresh):
    """Install hardattn, and return the new environment's folders of scripts and of packages."""
    if git:
        package = f"git+{ROOT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT)}"
    else:
        run(*PIP, "wheel", "--no-deps", ROOT, cwd=folder)
        [package] = folder.glob("*.whl")
    venv.create(folder / "env")
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    how = ["--no-compile", "--constraint", ROOT / "constraints.txt"] if fresh else ["--no-deps"]
    run(*PIP, "--python", folder / "env", "install", *how, package, cwd=folder)
    where = "import sysconfig; print(sysconfig.get_path('purelib'))"
    site = Path(run(scripts / "python", "-c", where, cwd=folder))
    if not fresh:
        (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
        templates = "share/jupyter/nbconvert"  # These lie outside site-packages.
        shutil.copytree(Path(sys.prefix, templates), folder / "env" / templates)
    return scripts, site


def check(folder, **how):
    scripts, site = install(folder, **how)
    expected = (
        Path(packed, path.relative_to(ROOT / source))
        for source, (packed, patterns) in PACKED.items()
        for pattern in patterns
        for path in (ROOT / source).glob(pattern)
        if not LEFT_BY_TOOLS.intersection(path.relative_to(ROOT).parts)
    )
    missing = sorted(str(path) for path in expected if not (site / path).is_file())
    assert not missing, f"The installed package lacks {missing}"
    found = "import importlib.util; print(importlib.util.find_spec('hardattn').origin)"
    origin = Path(run(scripts / "python", "-c", found, cwd=folder))
    assert origin.is_relative_to(site), "The checkout is imported"
    run(scripts / "python", "-c", USE_PUBLIC_NAMES, cwd=folder)
    assert b"ha-explorer" in (folder / "explorer.html").read_bytes()

    work = folder / "my course"
    run(scripts / "hardattn", "init", work, cwd=folder)
    copies = sorted(path.name for path in work.glob("*.ipynb"))
    assert copies == sorted(path.name for path in ROOT.glob("notebooks/[0-9][0-9]_*.ipynb"))
    # Without a model file, this notebook reads bundled data, trains and then predicts.
    print(run(scripts / "hardattn", "run", "10", *SMALL, cwd=work))
    saved = json.loads((work / "results/10_predict.json").read_bytes())
    assert saved["rows"] == 60
    used = saved["run"]["models"][0]["data"]["train"]
    bundled = (site / "hardattn").rglob(used["file"])
    assert used["file_sha256"] in {hashlib.sha256(f.read_bytes()).hexdigest() for f in bundled}
    assert any(b"<table" in page.read_bytes() for page in work.glob("results/**/*.html"))
    print("hardattn works outside the checkout.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install HEAD from a git+file:// URL")
    parser.add_argument("--fresh", action="store_true", help="install the dependencies too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        check(Path(temporary).resolve(), **vars(options))
