"""Input larger than the 10 MiB that JupyterLab's server takes in one message by default."""

import random

import pytest
from browser import (
    field,
    jupyter_lab,
    open_notebook,
    open_page,
    run_command,
    upload,
    write_notebook,
)
from playwright.sync_api import expect
from sheets import save

from hardattn.settings.limits import MAX_FILE_BYTES

LARGE = 11 * 2**20
CELLS = """
from pathlib import Path
from hardattn import Transducer, explore
from hardattn.views import data_forms, downloads
from hardattn.views import ask

# A table above the notebook's folder stands in for the answers to a very long list.
data_forms.downloads_output = lambda _: downloads.downloads_output(Path("..").glob("*.tsv"))
model = Transducer.load("model")
display(ask(model, "../results"), explore(model, "dol", features="N;PL"))
"""


@pytest.fixture(scope="module")
def opened(trained, tmp_path_factory):
    """A page with the form of questions and an explorer, and the notebook's folder."""
    folder = tmp_path_factory.mktemp("upload") / "course"
    trained.save(folder / "model")
    write_notebook(folder / "n.ipynb", CELLS)
    with jupyter_lab(folder) as address, open_page() as (page, _):
        open_notebook(page, address("n.ipynb"))
        run_command(page, "notebook:run-all-cells")
        yield page, folder


def status(page, text):
    return page.get_by_role("status").filter(has_text=text)


def test_a_large_file_arrives_whole(opened, tmp_path):
    page, folder = opened
    content = random.Random(0).randbytes(LARGE)
    upload(page, save(tmp_path / "noise.txt", content))
    expect(status(page, "noise.txt, line")).to_be_visible()
    assert (folder / "my-data/noise.txt").read_bytes() == content


def test_a_file_over_the_limit_is_refused_and_the_next_is_taken(opened, tmp_path):
    page, folder = opened
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    upload(page, tmp_path / "huge.txt")
    expect(status(page, "huge.txt is larger than the limit of 256,000,000")).to_be_visible()
    assert not (folder / "my-data/huge.txt").exists()
    for words in ("dol\tN;PL\n", "dol\tN;PL\nbol\tN;PL\n"):  # The user mends the same file.
        upload(page, save(tmp_path / "small.txt", words))
        expect(page.get_by_text(f"{words.count(';')} answer(s) for")).to_be_visible()


def test_a_large_pasted_text_reaches_the_reader(opened):
    page, _ = opened
    paste = "(field, length) => { field.value = 'é'.repeat(length); field.hidden = true; }"
    words = page.get_by_label("or words")
    words.evaluate(paste, LARGE // 2)  # Hiding the field saves the browser from laying it out.
    page.get_by_role("button", name="Answer the words").click()
    expect(status(page, "line 1: a cell is longer than the limit")).to_be_visible()
    words.evaluate("(field) => { field.value = ''; field.hidden = false; }")


def test_a_link_that_holds_a_large_file_keeps_the_connection(opened):
    page, folder = opened
    page.evaluate(
        """() => jupyterapp.shell.currentWidget.sessionContext.connectionStatusChanged.connect(
            () => { window.hasDropped = true; })"""
    )
    large = save(folder.parent / "large.tsv", bytes(LARGE))
    for count in (3, 4):
        page.get_by_label("or words").fill("dol N;PL\n" * count)
        page.get_by_role("button", name="Answer the words").click()
        expect(page.get_by_text(f"{count} answer(s) for")).to_be_visible()
        expect(page.get_by_role("link", name="large.tsv")).to_have_count(int(large.exists()))
        large.unlink(missing_ok=True)
    assert not page.evaluate("window.hasDropped")


def test_the_explorer_takes_no_text_too_large_to_send(opened):
    page, _ = opened
    field(page, "Source").fill("a" * 200_000)
    assert len(field(page, "Source").input_value()) == 100_000
    expect(page.get_by_role("alert").filter(has_text="Shorten it")).to_be_visible()
