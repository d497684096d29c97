import pytest

from tests.displays.web.chromium import CHROMIUM, DESKTOP, chromium
from tests.real_server import MAX_WAIT


@pytest.fixture(scope="module")
def browser():
    """For one module only, because asyncio.run fails while Playwright's event loop is running."""
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with chromium() as launched:
        yield launched


@pytest.fixture
def new_page(browser):
    """Each page is another person's. An exception in one, or a breach of its policy, fails the test."""
    contexts, errors = [], []

    def make(device=DESKTOP, **options):
        contexts.append(browser.new_context(**device, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(MAX_WAIT * 1000)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and errors.append(line.text))
        return page

    yield make
    for context in contexts:
        context.close()
    assert not errors
