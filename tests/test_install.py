"""The three lists of dependencies agree, and make installs on machines that the pins do not fit."""

import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from helpers import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
CONDA_TO_PYPI = {
    "matplotlib-base": "matplotlib",
    "nbconvert-core": "nbconvert",
    "pytorch-cpu": "torch",
    "seaborn-base": "seaborn",
}
# This stands in for pip. It notes each install, and refuses a pinned one that lacks a wheel.
PIP = """#!/bin/sh
case "$*" in *--only-binary*constraints.txt*{lacking}*) exit 1 ;; esac
echo "$*" >> installs
"""


def ranges(lines):
    return {canonicalize_name(each.name): each.specifier for each in map(Requirement, lines)}


def test_conda_installs_the_ranges_of_pyproject():
    # With any other range, the pip step could replace a package that conda has installed.
    entries = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    listed = ranges(entry for entry in entries if isinstance(entry, str) and ">=" in entry)
    wanted = ranges(PROJECT["dependencies"] + EXTRAS["sweep"])
    del wanted["linse"]  # conda-forge lacks it.
    assert {CONDA_TO_PYPI.get(name, name): found for name, found in listed.items()} == wanted


def test_every_dependency_is_pinned_within_its_range():
    # Otherwise make would drop all the pins, as it does where one of them has no wheel.
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = ranges(line for line in lines if not line.startswith("#"))
    for name, allowed in ranges(PROJECT["dependencies"] + EXTRAS["dev"]).items():
        [pin] = pins[name]
        assert pin.version in allowed, name


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize(
    ("lacking", "is_pinned"),
    [
        ("nothing", {"torch": True, ".[dev]": True}),
        ("dev", {"torch": True, ".[dev]": False}),
        ("", {".[dev]": False}),
    ],
    ids=["all pins have wheels", "only torch has one", "torch has none"],
)
def test_make_keeps_the_pins_where_they_have_wheels(tmp_path, lacking, is_pinned):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    pip = tmp_path / ".venv/bin/pip"
    pip.parent.mkdir(parents=True)
    pip.write_text(PIP.format(lacking=lacking))
    pip.chmod(0o755)
    subprocess.run(["make", "install", f"PYTHON={sys.executable}"], cwd=tmp_path, check=True)
    installs = (tmp_path / "installs").read_text().splitlines()
    assert {line.split()[-1]: "constraints.txt" in line for line in installs} == is_pinned
