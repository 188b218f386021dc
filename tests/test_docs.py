import ast
import re
from dataclasses import MISSING

import pytest
from examples import manual_code
from helpers import ROOT

import hardattn
import hardattn.course
import hardattn.runs
import hardattn.views
from hardattn.settings import DEFAULTS

PAGES = ["README.md", *(f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md")))]
EXAMPLES = manual_code(ROOT, "python")


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_settings_page_lists_every_setting_with_its_default():
    rows = re.findall(r"^\| `(\w+)` \| (?:`(.+?)` )?\|", text("docs/settings.md"), re.MULTILINE)
    documented = {name: ast.literal_eval(default) if default else MISSING for name, default in rows}
    assert documented == DEFAULTS


def test_everything_public_has_a_docstring_for_the_reference():
    for module in (hardattn, hardattn.course, hardattn.runs, hardattn.views):
        assert f".. automodule:: {module.__name__}\n" in text("docs/reference.md")
        for name in set(module.__all__) - {"__version__"}:
            assert getattr(module, name).__doc__, name


@pytest.mark.filterwarnings("ignore:Training never showed", "ignore:.*were cut at")
@pytest.mark.parametrize("page", EXAMPLES)
@pytest.mark.slow
def test_the_examples_run(page, run_examples):
    run_examples(EXAMPLES[page])


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_pages_and_headings_that_exist(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        linked = (ROOT / page).parent / file if file else ROOT / page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(linked), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
