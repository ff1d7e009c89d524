"""One browser and one server for all tests of the page. Each visit also checks its requests and its console."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import server

from .user import LAPTOP

PATIENCE = 90_000  # milliseconds; every core may be busy with other tests

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need chromium on PATH; scripts/test --all installs it"
    root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox does not start as root
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, chromium_sandbox=not root, args=["--disable-quic"])


@pytest.fixture(scope="package")
def url(tmp_path_factory):
    with server(tmp_path_factory.mktemp("data")) as running:
        yield running.url + "/"


@pytest.fixture
def visit(browser):
    """Opens an address in a browser context of its own, as another person would."""
    contexts, faults = [], []

    def visit(address, expected=(), viewport=LAPTOP):
        """`expected` holds parts of the console errors that the test provokes."""

        def requested(request):
            if not request.url.removeprefix("blob:").startswith((address.partition("#")[0], "data:")):
                faults.append(f"a request to {request.url}")

        def logged(message):
            if message.type == "error" and not any(part in message.text for part in expected):
                faults.append(message.text)

        contexts.append(context := browser.new_context(viewport=viewport))
        context.set_default_timeout(PATIENCE)
        context.on("request", requested)
        page = context.new_page()
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visit, url):
    page = visit(url)
    expect(page.get_by_role("main")).to_be_visible()
    return page
