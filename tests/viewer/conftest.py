import itertools

import pytest
from playwright.sync_api import sync_playwright

from checker.report.page.document import to_html

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Playwright keeps an event loop running, which must be gone before other tests start their own.
@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def context(browser):
    return browser.new_context(offline=True, reduced_motion="reduce")


@pytest.fixture
def view(context, tmp_path):
    """Opens a page from its file, text, result or trace. Any error or request fails the test."""
    page, problems, numbers = context.new_page(), [], itertools.count()
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request))

    def open_page(source, width=1280, height=720):
        if not hasattr(source, "as_uri"):
            text = source if isinstance(source, str) else to_html(source)
            source = tmp_path / f"page-{next(numbers)}.html"
            source.write_text(text, encoding="utf-8")
        page.set_viewport_size({"width": width, "height": height})
        page.goto(source.as_uri())
        return page

    yield open_page
    page.close()
    assert not problems
