import pytest
from browser import open_page


@pytest.fixture(scope="module")
def _chromium():
    with open_page() as opened:
        yield opened


@pytest.fixture
def show(_chromium, tmp_path):
    """Opens a widget's saved page. Console errors and requests fail the test."""
    page, problems = _chromium
    problems.clear()

    def opened(widget, address="", **options):
        widget.save_html(tmp_path / "page.html", **options)
        page.goto("about:blank")
        page.set_viewport_size({"width": 1400, "height": 1200})
        page.mouse.move(0, 0)
        page.goto((tmp_path / "page.html").as_uri() + address)
        return page

    yield opened
    assert problems == []
