import re
import sys
from pathlib import Path
from urllib.parse import unquote

import papermill
from browser import answer_to, field, figure, open_page, write_notebook
from helpers import ROOT
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from playwright.sync_api import expect

from hardattn import Lattice
from hardattn.runs.report import KERNEL_FLAG, write_report
from hardattn.runs.suite import run_notebooks
from hardattn.views import downloads
from hardattn.views.labels import probability

SOLUTION = r"""
$$\begin{aligned} a &= b \\ &= c \end{aligned}$$

<details><summary>Why $\alpha$?</summary>

```python
cost = "$1 < $2"
```

</details>
"""
VIEWS = """
from hardattn import Action, RawDataset, Transducer, explore
from hardattn.views import analyse_errors, browse_errors

for target in ("a", "ab"):
    display(explore({Action.DELETE: 0.5, Action.INSERTION: 0.25}, ["</script>"], target))
model = Transducer.load("model.safetensors")
data = RawDataset([list("bad"), list("kol")], [list("bod"), list("kal")], [["N", "SG"]] * 2)
browse_errors(analyse_errors(model, data))
"""
EXPLORERS = """
from hardattn import Transducer, explore

for _ in range(2):
    display(explore(Transducer.load("model.safetensors"), "bad", None, "N;PL"))
"""


def lesson(folder, stem, *cells):
    opening = new_markdown_cell(f"# On {stem[3:]}\n\n**Why\n{stem[3:]}?** It takes no time.")
    return write_notebook(folder / f"{stem}.ipynb", opening, *cells)


def run_for_report(notebook):
    options = {"cwd": notebook.parent, "progress_bar": False, "extra_arguments": [KERNEL_FLAG]}
    papermill.execute_notebook(notebook, notebook, **options)


def text(path):
    return path.read_text(encoding="utf-8")


def links(page):
    """The local files that a page links to, by the text of the link, without the appendices."""
    found = re.findall(r'<a [^>]*href="([^":#]+)"[^>]*>(.*?)</a>', text(page))
    return {
        label: (page.parent / unquote(address)).resolve()
        for address, label in found
        if label not in ("glossary", "bibliography")
    }


def test_pages_link_to_their_neighbours_and_the_index_shows_scores(tmp_path):
    prose = "See `01_a`, [that](03_c%231.ipynb), [this](../docs/data.md) and [it](https://a.test)."
    notebooks = [
        lesson(tmp_path, "01_a"),
        lesson(tmp_path, "02_b", new_markdown_cell(prose)),
        lesson(tmp_path, "03_c#1"),
    ]
    index, pages = tmp_path / "report.html", tmp_path / "report"
    write_report(notebooks, {"02_b": "02_b on <data>: accuracy 50.0%"}, index)
    assert list(links(index).values()) == [pages / f"{n.stem}.html" for n in notebooks]
    for shown in ("02_b on &lt;data&gt;", "accuracy 50.0%", "Why\nb?"):
        assert shown in text(index)
    assert links(pages / "02_b.html") == {
        "← On a": pages / "01_a.html",
        "Contents": index,
        "On c#1 →": pages / "03_c#1.html",
        "<code>01_a</code>": pages / "01_a.html",
        "that": pages / "03_c#1.html",
    }
    assert 'href="https://a.test"' in text(pages / "02_b.html")


def test_a_later_run_of_one_notebook_keeps_the_others_linked(tmp_path):
    first, second, third = (lesson(tmp_path, stem) for stem in ("01_a", "02_b", "03_c"))
    index, pages = tmp_path / "report.html", tmp_path / "report"
    write_report([first, third], {"01_a": "x: old", "03_c": "x: kept"}, index)
    write_report([second], {}, index)
    assert links(pages / "01_a.html")["On b →"] == pages / "02_b.html"
    (pages / "02_b.html").unlink()
    write_report([first], {"01_a": "x: new"}, index)
    assert re.findall("<td>(.*?)</td>", text(index)) == ["new", "kept"]
    assert text(index).count("earlier run") == 2  # the third notebook, and its score
    for page in (index, *pages.glob("0*.html")):
        assert len(links(page)) == 2
        assert all(target.is_file() for target in links(page).values())


def test_printed_text_stays_text_and_the_runners_parameters_stay_out(tmp_path):
    printed = [new_output("stream", text=part) for part in ("0%\r", "<b>\x1b[1m$x$\n")]
    cells = (
        new_code_cell("print(word)", outputs=printed),
        new_code_cell("secret = 1", metadata={"tags": ["injected-parameters"]}),
        new_markdown_cell(r"$\left( x^$"),
    )
    write_report([lesson(tmp_path, "01_a", *cells)], {}, tmp_path / "report.html")
    page = text(tmp_path / "report/01_a.html")
    assert '<pre class="output stdout">&lt;b&gt;$x$</pre>' in page
    assert r"<code>\left( x^</code>" in page
    assert "secret" not in page


def test_pages_name_no_folder_of_the_machine(tmp_path):
    (data := tmp_path / "Ann's data/my nouns.tsv").parent.mkdir()
    data.touch()
    (model := tmp_path / "out/models/a.safetensors").parent.mkdir(parents=True)
    warning = f"{tmp_path}/gone/12.py:3: UserWarning: Mind {data}, line 2.\n  warn(text)\n"
    outputs = [
        new_output("stream", text=f"Saved as {model}. It is said /bin/ or /tmp/."),
        new_output("stream", name="stderr", text=warning),
        new_output("display_data", {"text/html": f"<td>{tmp_path / 'out'}</td>"}),
    ]
    notebook = lesson(tmp_path, "01_a", new_code_cell(f'file = "{data}"', outputs=outputs))
    write_report([notebook], {"01_a": f"01_a on {data}: 50%"}, tmp_path / "out/report.html")
    for file in tmp_path.glob("out/**/*.*"):
        assert tmp_path.name not in text(file)
    page = text(tmp_path / "out/report/01_a.html")
    assert "Saved as …/models/a.safetensors. It is said /bin/ or /tmp/." in page
    assert ">UserWarning: Mind …/my nouns.tsv, line 2.</pre>" in page


def test_weights_go_to_the_report_and_into_no_notebook(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained.save("model.safetensors")
    boxed = (
        "import ipywidgets\nwith ipywidgets.Output():\n    display(explore(model, 'a', 'a', 'N'))"
    )
    papermill.execute_notebook(lesson(tmp_path, "02_b", VIEWS), "plain.ipynb", progress_bar=False)
    run_notebooks([lesson(tmp_path, "01_a", VIEWS, boxed)], tmp_path / "out", {})
    files = (file for file in tmp_path.rglob("*.*") if file.suffix != ".safetensors")
    [holder] = (file for file in files if "head.output.weight" in text(file))
    assert holder.parent == tmp_path / "out/report/models"
    assert "folder holds its weights" in text(tmp_path / "out/report/01_a.html")


def test_a_download_link_puts_no_model_into_the_notebook(tmp_path):
    links = {}
    for name in ("model.safetensors", "007", "explorer.html", "answers.tsv"):
        (tmp_path / name).write_text("content")
        links[name] = downloads._link(tmp_path / name)
    assert [name for name, link in links.items() if "base64" in link] == ["answers.tsv"]


def test_equations_solutions_and_views_work_offline(trained, tmp_path):
    trained.save(tmp_path / "model.safetensors")
    notebook = lesson(tmp_path, "01_a", new_markdown_cell(SOLUTION), VIEWS)
    run_for_report(notebook)
    write_report([notebook], {}, tmp_path / "report.html")
    with open_page() as (page, problems):
        page.goto((tmp_path / "report.html").as_uri())
        page.get_by_role("link", name="On a").click()
        expect(page.locator("math[display=block] mtr")).to_have_count(2)
        expect(page.locator("details pre")).to_be_hidden()
        page.locator("summary math").click()
        assert page.locator("details pre").inner_text().strip() == 'cost = "$1 < $2"'

        for place, target in enumerate(["a", "ab"]):
            lattice = Lattice.from_policy(["x"], list(target), [0.5, 0, 0, 0, 0.25])
            explorer = page.locator(".ha-explorer").nth(place)
            explorer.get_by_role("tab", name="Forward").click()
            page.keyboard.press("End")
            expect(figure(explorer, "value")).to_have_text(probability(lattice.log_prob))
        page.locator('[data-row="1"]').click()
        wanted = probability(trained.lattice("kol", "kal", ["N", "SG"]).log_prob)
        expect(figure(page.locator("[data-pane=target]"), "probability")).to_have_text(wanted)
        assert problems == []


def test_the_index_opens_with_a_live_explorer_and_pages_share_their_models(trained, tmp_path):
    def run(stem, model):
        model.save(tmp_path / "model.safetensors", overwrite=True)
        notebook = lesson(tmp_path, stem, EXPLORERS)
        run_for_report(notebook)
        return notebook

    index, models = tmp_path / "my report.html", tmp_path / "my report/models"
    write_report([run("01_a", next(iter(trained.snapshots.values())))], {}, index)
    (models / "mine.js").write_text("// This file is not a model.")
    write_report([run("01_a", trained), run("02_b", trained)], {}, index)
    write_report([lesson(tmp_path, "03_c")], {"03_c": "x: 50%"}, index)
    [model] = set(models.iterdir()) - {models / "mine.js"}
    assert (models / "mine.js").exists()
    assert not any("head.output.weight" in text(page) for page in tmp_path.rglob("*.html"))

    with open_page(color_scheme="dark") as (page, problems):
        page.goto(index.as_uri())
        assert answer_to(page, "lad", "N;PL")["target"] == "läder"
        tops = [page.locator(part).bounding_box()["y"] for part in (".ha-explorer", ".scores")]
        assert tops == sorted(tops)
        for part, colour in {"body": "rgb(14, 16, 19)", ".ha-explorer": "rgb(21, 23, 27)"}.items():
            expect(page.locator(part)).to_have_css("background-color", colour)
        page.goto((models.parent / "02_b.html").as_uri() + "#view=1&source=dak")
        expect(page.locator(".ha-explorer h3")).to_have_text(["bad → bäder", "dak → däker"])
        assert problems == []
        model.unlink()
        page.goto(index.as_uri())
        field(page, "Source").fill("lad")
        expect(page.get_by_role("alert")).to_contain_text("Keep the report’s folder")


def test_every_page_of_the_course_is_whole(suite):
    pages = links(suite[0] / "report.html").values()
    assert {page.stem for page in pages} == {n.stem for n in suite[0].glob("notebooks/*.ipynb")}
    assert "accuracy" in text(suite[0] / "report.html")
    for page in (suite[0] / "report.html", *pages):
        for folder in (suite[0], ROOT, sys.prefix, Path.home()):
            assert f"{folder}/" not in text(page)
    assert "this page lacks them" in text(suite[0] / "report/11_correct_alignments.html")
    with open_page(viewport={"width": 390, "height": 800}) as (page, problems):
        for path in pages:
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, path.name
            stills = text(path).count('<div class="ha-saved">')
            expect(page.locator(".ha-saved > :is(.ha-explorer, .ha-browser)")).to_have_count(stills)
            assert page.evaluate("[...document.images].every((image) => image.naturalWidth)")
            for alt in page.eval_on_selector_all("img", "(all) => all.map((image) => image.alt)"):
                assert len(alt.split()) > 2
                assert "Figure size" not in alt
            assert "docs/" not in page.locator("main").inner_text()
            assert (path.parent / "glossary.html").exists()
            assert 'href="glossary.html"' in text(path)
        assert problems == []
