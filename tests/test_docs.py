import ast
import re
from dataclasses import MISSING, fields

import pytest
from helpers import ROOT, plurals

import hardattn
import hardattn.runs
import hardattn.views
from hardattn.corpora.split import Corpus
from hardattn.settings import Settings


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_settings_page_lists_every_setting_with_its_default():
    rows = re.findall(r"^\| `(\w+)` \| (?:`(.+?)` )?\|", text("docs/settings.md"), re.MULTILINE)
    documented = {name: ast.literal_eval(default) if default else MISSING for name, default in rows}
    assert documented == {setting.name: setting.default for setting in fields(Settings)}


def test_every_public_name_is_documented():
    names = {*hardattn.__all__, *hardattn.runs.__all__, *hardattn.views.__all__} - {"__version__"}
    manual = "".join(map(text, (ROOT / "docs").glob("*.md")))
    assert names <= set(re.findall(r"`(\w+)", manual))


@pytest.mark.filterwarnings("ignore:Training never showed", "ignore:.*were cut at")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hardattn, "load_corpus", lambda _: Corpus(*map(plurals, (8, 4, 4))))
    for example in re.findall(r"```python\n(.*?)```", text(page), re.DOTALL):
        exec(example, {})
    assert capsys.readouterr().out
