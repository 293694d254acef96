"""Chromium, against a real server process."""

import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import Server

expect.set_options(timeout=60_000)


class Tab:
    """A page, with what a user does on it and a record of what it asked for."""

    def __init__(self, page, url):
        self.page, self.url, self.requests, self.errors = page, url, [], []
        page.on("request", lambda request: self.requests.append(request.url))
        self.callbacks = []
        page.on("request", lambda r: r.method == "POST" and self.callbacks.append((r.url, r.post_data or "")))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))

    def __call__(self, selector):
        return self.page.locator(selector)

    def open(self, query="", until="done"):
        self.page.goto(f"{self.url}/?{query}")
        return self.wait(until)

    def wait(self, state="done"):
        # A control's change takes Dash a few turns of the event loop to pass on.
        self.page.evaluate(
            "async () => { for (let turn = 0; turn < 12; turn++) await new Promise(setTimeout); }"
        )
        expect(self("#status")).to_have_attribute("data-state", state)
        return self

    def type(self, name, value):
        self(f"#{name}").fill(str(value))
        self(f"#{name}").press("Enter")
        return self

    def choose(self, name, label):
        """Picks from a dropdown or a row of segments, by the words on screen."""
        if self(f"button#{name}").count():
            self(f"#{name}").click()
            self(".dash-dropdown-content").get_by_role("option", name=label).first.click()
        else:
            self(f"#{name}").get_by_label(label, exact=True).check()
        return self

    def traces(self, plot="plane"):
        return self(f"#{plot} .js-plotly-plot").evaluate("plot => plot.data")

    def drawn(self, key="x", plot="plane", trace=0):
        return self.traces(plot)[trace][key]

    def record(self, selector):
        """From the next page load, keep each text that the element shows. Polling can miss a brief one."""
        self.page.add_init_script(
            f"""window.recorded = [];
            new MutationObserver(() => {{
              const text = document.querySelector({selector!r})?.textContent;
              if (text && text !== recorded.at(-1)) recorded.push(text);
            }}).observe(document, {{ subtree: true, childList: true, characterData: true }});"""
        )
        return lambda: self.page.evaluate("recorded")

    def marks_shown(self):
        return self("#plane .js-plotly-plot").evaluate(
            """plane => plane.data.filter(t => t.meta?.from)
                 .filter(t => getComputedStyle(plane.querySelector('.trace' + t.uid)).visibility == 'visible')
                 .map(t => t.marker.symbol)"""
        )

    def export(self, kind, folder):
        self("#export").click()
        with self.page.expect_download() as download:
            self(f"[data-export={kind}]").click()
        path = folder / download.value.suggested_filename
        download.value.save_as(path)
        return path

    @property
    def address(self):
        return {
            name: values[-1]
            for name, values in parse_qs(urlsplit(self.page.evaluate("location.href")).query).items()
        }

    @property
    def jobs(self):
        """The background jobs that it has started."""
        return [body for url, body in self.callbacks if '"id":"job"' in body and "cacheKey" not in url]


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        # Without one on PATH, Playwright uses the copy that scripts/test has it fetch.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    # With many cores, a job would be over before a test could look at it or stop it.
    with Server(tmp_path_factory.mktemp("home"), env={"LMC_CORES": 2}) as running:
        yield running


@pytest.fixture
def new_tab(browser, server):
    """Opens a fresh browser profile. Any script error, or any request to another host, fails the test."""
    tabs = []

    def make(url=server.url, **options):
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        tabs.append(Tab(context.new_page(), url))
        return tabs[-1]

    yield make
    for tab in tabs:
        tab.page.context.close()
    for tab in tabs:
        assert tab.errors == []
        assert [
            url for url in tab.requests if not url.startswith((tab.url, "data:", "blob:", "file:", "about:"))
        ] == []


@pytest.fixture
def tab(new_tab):
    return new_tab()
