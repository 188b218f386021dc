"""Drive Chromium, and start a private JupyterLab on the loopback address."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import sync_playwright

from hardattn import Action


@contextmanager
def open_page(**options):
    """Yield a page, and a list that collects its console errors and its blocked requests."""
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if chromium is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Browser tests need chromium on PATH; on Debian: apt-get install chromium")
    problems = []

    def only_local(route):
        if route.request.url.startswith(("file:", "blob:", "http://127.0.0.1:")):
            route.continue_()
        else:
            problems.append(route.request.url)
            route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 1200}} | options)
        page.set_default_timeout(90_000)
        page.route("**/*", only_local)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        yield page, problems
        browser.close()


@contextmanager
def jupyter_lab(folder):
    """Serve `folder`, and yield a function that returns the address of a file in it."""
    token, home = secrets.token_hex(16), folder / ".jupyter"
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"]
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        "--port=0",
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = subprocess.Popen(
        command, cwd=folder, env=os.environ | dict.fromkeys(folders, str(home))
    )
    try:
        deadline = time.monotonic() + 90
        # The server writes this page after its details, once it is listening.
        while not list(home.glob("jpserver-*-open.html")):
            assert server.poll() is None, "JupyterLab stopped"
            assert time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.2)
        port = json.loads(next(home.glob("jpserver-*.json")).read_text())["port"]
        yield lambda name: f"http://127.0.0.1:{port}/lab/tree/{name}?token={token}"
    finally:
        server.terminate()
        server.wait(60)


def write_notebook(path, *cells):
    """Write a notebook. Each cell is a string of code or an nbformat cell."""
    cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


def open_notebook(page, url):
    page.goto(url)
    page.wait_for_function(
        """() => {
            const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
            return kernel?.connectionStatus === 'connected' && kernel.status === 'idle';
        }"""
    )


def run_command(page, name, **arguments):
    """Run one of JupyterLab's commands, such as notebook:run-all-cells."""
    script = "([name, given]) => jupyterapp.commands.execute(name, given).then(() => null)"
    page.evaluate(script, [name, arguments])


def upload(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload", exact=True).click()
    chooser.value.set_files(path)


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.path().read_bytes()


def point_at(element, *, click=False):
    """Move to the middle of an arc or a square; Playwright cannot hit a line, which has no area."""
    element.scroll_into_view_if_needed()
    x, y = element.evaluate(
        """(element) => {
            const { x, y, width, height } = element.firstChild.getBoundingClientRect();
            return [x + width / 2, y + height / 2];
        }"""
    )
    (element.page.mouse.click if click else element.page.mouse.move)(x, y)


def figure(view, name):
    """Return the element that shows the number with this name."""
    return view.locator(f'[data-figure="{name}"]')


def field(page, name):
    return page.get_by_role("textbox", name=name)


def open_stage(page, name):
    page.locator("[role=tab]", has_text=name).click()


def drawn(page, selector, key, value, shape):
    """The values that the matching elements carry, as an array with 0 where there is none."""
    array = np.zeros(shape)
    script = f"(all) => all.map(({{ dataset }}) => [dataset.{key}, dataset.{value}])"
    for place, number in page.locator(selector).evaluate_all(script):
        array[tuple(map(int, place.split(",")))] = float(number)
    return array


def assert_shows_posterior(page, lattice):
    def assert_close(shown, wanted):  # what is too faint is left out
        assert_allclose(shown, np.where(wanted < 0.005, 0, wanted), atol=1e-9)

    posterior = lattice.posterior
    assert_close(drawn(page, "[data-arc]", "arc", "mass", posterior.shape), posterior)
    maps = {action.label: posterior[..., action] for action in Action}
    for name, wanted in (maps | {"counts": posterior.sum(axis=1)}).items():
        assert_close(squares(page, name, wanted.shape), wanted)


def squares(page, name, shape):
    return drawn(page, f"[data-map={name}] [data-square]", "square", "value", shape)


def answer_to(page, source, tags="", target=""):
    """Type into a saved explorer, and return the target, its log P and the n-best list."""
    return page.evaluate(
        """async (texts) => {
            const all = (selector) => [...document.querySelectorAll(selector)];
            all(".ha-controls > label > input").forEach((field, at) => {
                if (at && field.value === texts[at]) return;
                field.value = texts[at];
                field.dispatchEvent(new Event("input"));
            });
            while (all(".ha-waiting").length) await new Promise((done) => setTimeout(done));
            const [error] = all(".ha-error");
            if (error) throw new Error(error.textContent);
            const entry = (button) => [button.firstChild.textContent, +button.dataset.log];
            return {
                target: all(".ha-explorer h3 bdi")[1].textContent,
                log_prob: +all("[data-figure=probability]")[0].dataset.log,
                nbest: all(".ha-nbest button").map(entry),
            };
        }""",
        [source, target, tags],
    )
