"""What a user does on the page, and the inputs that the tests give it."""

import itertools
import json
import re

from playwright.sync_api import expect
from processes import INPUTS

LAPTOP, PHONE = {"width": 1366, "height": 650}, {"width": 375, "height": 667}
SUM = "types: {digit: 0..2}\nslots: {a: digit, b: digit}\nlabel: a + b\n"
ROWS = "a,b\n0,2\n"
HARD = json.dumps(INPUTS["problem"])  # Its count runs until it is stopped.


def shortcuts(worlds, one_to_one=False):
    """The number of shortcuts of SUM, by brute force."""
    mappings = itertools.permutations(range(3)) if one_to_one else itertools.product(range(3), repeat=3)
    return sum(all(m[a] + m[b] == a + b for a, b in worlds) for m in mappings) - 1


ON_ROWS = f"{shortcuts([(0, 2)])} shortcuts."


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def control(page, label):
    return page.get_by_label(label, exact=True).locator("visible=true")


def editor(page):
    return page.get_by_label("Or paste")


def upload(page, files, at="Upload rules or data"):
    encoded = {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
    page.get_by_label(at).set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in encoded.items()]
    )


def choose(page, command):
    page.get_by_role("radio", name=command, exact=True).check()


def start(page, command):
    """Returns the job's id, once the page has it as its address."""
    before = page.url
    choose(page, command)
    button(page, f"Run {command}").click()
    expect(page).to_have_url(re.compile(f"^(?!{re.escape(before)}$).*#job="))
    return page.url.partition("#job=")[2]


def answer(page):
    expect(page.get_by_role("status")).to_have_text(re.compile(r"Done\.|ended with an error"))
    return page.locator("#answer").inner_text()


def run(page, command):
    start(page, command)
    return answer(page)


def verdict(page, command):
    text = run(page, command)
    assert page.locator("#verdict").is_visible(), text
    return page.locator("#verdict").inner_text()


def expect_progress(page):
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("status")).not_to_have_text(re.compile("^(Sending|Starting|Waiting|Opening)"))


def cancel(page):
    button(page, "Cancel").click()
    expect(page.get_by_role("status")).to_have_text("Cancelled.")


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("link", name=label).click()
    return started.value.suggested_filename, started.value.path().read_text(encoding="utf-8")


def clipboard(page):
    page.context.grant_permissions(["clipboard-read"])
    return page.evaluate("navigator.clipboard.readText()")


def fetched(page, url, path):
    return page.request.get(f"{url}v1/{path}").json()
