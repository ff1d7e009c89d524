"""The web page in Chromium, against a real server on loopback. Each test also checks requests and the console."""

import base64
import itertools
import json
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from processes import INPUTS
from serving import server

PATIENCE = 90_000  # milliseconds; every core may be busy with other tests
SUM = "types: {digit: 0..2}\nslots: {a: digit, b: digit}\nlabel: a + b\n"
ROWS = "a,b\n0,2\n"
HARD = json.dumps(INPUTS["problem"])

expect.set_options(timeout=PATIENCE)


def shortcuts(worlds):
    """The number of shortcuts of SUM, by brute force."""
    return sum(all(m[a] + m[b] == a + b for a, b in worlds) for m in itertools.product(range(3), repeat=3)) - 1


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need chromium on PATH; scripts/test installs it"
    root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox does not start as root
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, chromium_sandbox=not root, args=["--disable-quic"])


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with server(tmp_path_factory.mktemp("data")) as running:
        yield running.url + "/"


@pytest.fixture
def visit(browser):
    context = browser.new_context()
    context.set_default_timeout(PATIENCE)
    faults = []

    def visit(url, expected=None):
        """`expected` is part of a console error that the test provokes."""

        def requested(request):
            if not request.url.removeprefix("blob:").startswith((url, "data:")):
                faults.append(f"a request to {request.url}")

        def logged(message):
            if message.type == "error" and not (expected and expected in message.text):
                faults.append(message.text)

        page = context.new_page()
        context.on("request", requested)
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(url)
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture
def page(visit, url):
    return visit(url)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def paste(page, text):
    page.get_by_label("Or paste").fill(text)


def upload(page, files):
    encoded = {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}
    page.get_by_label("Or upload").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in encoded.items()]
    )


def answer(page):
    expect(page.get_by_role("status")).to_have_text(re.compile(r"Done\.|Failed\."))
    return page.locator("#answer").inner_text()


def run(page, command):
    button(page, command).click()
    return answer(page)


def verdict(page, command):
    text = run(page, command)
    assert page.locator("#verdict").is_visible(), text
    return page.locator("#verdict").inner_text().lower()


def download(page):
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    return started.value.suggested_filename, started.value.path().read_text(encoding="utf-8")


def state(page, url, job):
    return page.request.get(f"{url}v1/jobs/{job}").json()["state"]


def tab_to(page, target):
    for _ in range(30):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {target}")


def overflow(frame):
    return frame.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def test_an_instance_is_shown_and_verified(page):
    page.get_by_label("Start from").select_option("parity-3")
    expect(page.get_by_label("Or paste")).to_have_value(re.compile(r"label: xor\(bit\)"))
    assert "joint" in run(page, "Show")
    run(page, "Verify")
    expect(page.locator("#verdict")).to_have_class("shortcuts")


def test_an_answer_says_when_its_input_has_changed(page):
    paste(page, SUM)
    assert shortcuts(list(itertools.product(range(3), repeat=2))) == 0
    assert "shortcut-free" in verdict(page, "Count")
    expect(page.get_by_text("The input has changed")).to_be_hidden()
    page.get_by_label("Architecture").select_option("joint")
    expect(page.get_by_text("The input has changed")).to_be_visible()


def test_an_uploaded_task_is_counted_on_its_table_and_repaired(page):
    upload(page, {"train.csv": ROWS.encode("utf-16"), "sum.yaml": SUM + "support: train.csv\n"})
    expect(page.get_by_label("File name")).to_have_value("sum.yaml")
    expect(page.get_by_text("is not used")).to_be_hidden()
    assert re.search(rf"\b{shortcuts([(0, 2)])} ", verdict(page, "Count"))
    run(page, "Repair")
    expect(page.locator("#verdict")).to_have_class("repaired")
    name, repaired = download(page)
    upload(page, {name: repaired})
    expect(page.get_by_label("File name")).to_have_value("repaired.yaml")
    assert "shortcut-free" in verdict(page, "Verify")


def test_an_upload_is_sent_as_its_own_bytes_until_it_is_edited(page):
    data = SUM.replace("\n", "\r\n").encode("utf-16")
    upload(page, {"sum.yaml": data})
    expect(page.get_by_label("File name")).to_have_value("sum.yaml")
    with page.expect_request("**/v1/jobs") as sent:
        verdict(page, "Count")
    assert base64.b64decode(sent.value.post_data_json["files_base64"]["sum.yaml"]) == data
    page.locator("#text").fill(SUM + "# edited\n")
    with page.expect_request("**/v1/jobs") as sent:
        verdict(page, "Count")
    assert sent.value.post_data_json["files"] == {"sum.yaml": SUM + "# edited\n"}


def test_a_table_that_nothing_names_is_flagged_and_can_become_the_support(page):
    paste(page, SUM)
    upload(page, {"train.csv": ROWS})
    expect(page.get_by_text("is not used")).to_be_visible()
    button(page, "Use as the support: train.csv").click()
    expect(page.get_by_text("is not used")).to_be_hidden()
    assert re.search(rf"\b{shortcuts([(0, 2)])} ", verdict(page, "Count"))
    button(page, "Remove: train.csv").click()
    expect(page.get_by_role("textbox", name="Support")).to_have_value("")


def test_a_long_job_shows_progress_and_is_cancelled(page, url):
    paste(page, HARD)
    with page.expect_response("**/v1/jobs") as accepted:
        button(page, "Count").click()
    job = accepted.value.json()["id"]
    expect(page.get_by_role("status")).to_have_text(re.compile(r"^(?!Starting|Waiting).+ \(\d+ s\)$"))
    expect(page.get_by_role("progressbar")).to_be_visible()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        button(page, "Cancel").click()
    assert state(page, url, job) == "cancelled"
    expect(page.get_by_role("status")).to_have_text("Cancelled.")
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_a_job_is_cancelled_while_it_is_being_sent(page, url):
    paste(page, HARD)
    with page.expect_response(lambda response: response.request.method == "DELETE") as cancelled:
        page.evaluate("['[data-run=count]', '#cancel'].forEach((each) => document.querySelector(each).click())")
    assert state(page, url, cancelled.value.url.rpartition("/")[2]) == "cancelled"
    expect(page.get_by_role("status")).to_have_text("Cancelled.")


def test_the_report_is_read_and_downloaded_on_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    upload(page, {"a_long_name_" * 8 + ".csv": ROWS, "sum.yaml": SUM + "support: [[0, 2]]\n"})
    expect(page.get_by_label("File name")).to_have_value("sum.yaml")
    page.get_by_text("More options").click()
    run(page, "Report")
    expect(page.locator("#verdict")).to_be_in_viewport()
    report = page.frame_locator("#report")
    expect(report.locator("body")).to_contain_text(f"{shortcuts([(0, 2)])} shortcuts")
    assert [overflow(frame) for frame in page.frames] == [0, 0]
    assert download(page) == ("report.html", page.locator("#report").get_attribute("srcdoc"))


def test_an_error_points_at_its_line(page):
    paste(page, SUM.replace("a + b", "a + oops"))
    assert "task.yaml:3:12" in run(page, "Show")
    assert page.locator("#excerpt").inner_text() == "label: a + oops\n           ^"
    button(page, "Go to the line").click()
    editor = page.get_by_label("Or paste")
    expect(editor).to_be_focused()
    assert editor.evaluate("text => text.value.slice(text.selectionStart, text.selectionEnd)") == "oops"


def test_an_error_in_a_table_quotes_its_row(page):
    upload(page, {"sum.yaml": SUM + "support: train.csv\n", "train.csv": ROWS + "1,<b>7</b>\n"})
    expect(page.get_by_label("File name")).to_have_value("sum.yaml")
    assert "train.csv:3:2" in run(page, "Count")
    assert page.locator("#excerpt").inner_text() == "1,<b>7</b>"
    assert page.locator("b").count() == 0


def test_a_file_that_is_not_text_is_refused(page):
    upload(page, {"sheet.xlsx": b"PK\x03\x04\xff\xfe\x80"})
    expect(page.get_by_role("alert")).to_contain_text("sheet.xlsx is not UTF-8 text")
    expect(page.get_by_label("File name")).to_have_value("task.yaml")


def test_names_stay_text(page):
    task = {"types": {"kind": ["<b>x", "<b>y"]}, "slots": {"a": "kind", "b": "kind"}, "label": "a == b"}
    upload(page, {"<b>task.json": json.dumps(task), "<b>rows.csv": "a,b\n"})
    expect(page.get_by_role("listitem")).to_contain_text("<b>rows.csv")
    assert "<b>x" in run(page, "Verify")
    assert page.locator("b").count() == 0
    run(page, "Report")
    report = page.frame_locator("#report")
    expect(report.locator("body")).to_contain_text("<b>x")
    assert report.locator("b", has_text=re.compile("^(x|y|task)")).count() == 0


def test_the_keyboard_is_enough(page):
    expect(page.get_by_role("option", name="parity-3")).to_be_attached()
    tab_to(page, page.get_by_label("Start from"))
    page.keyboard.press("ArrowDown")
    expect(page.get_by_label("File name")).not_to_have_value("task.yaml")
    tab_to(page, page.get_by_label("Or paste"))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(SUM + "support: [[0, 2]]\n")
    tab_to(page, button(page, "Repair"))
    page.keyboard.press("Enter")
    answer(page)
    tab_to(page, page.get_by_role("link", name="Download the repaired input"))
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.suggested_filename == "repaired.yaml"


def test_a_server_with_a_token_asks_for_it(visit, tmp_path):
    with server(tmp_path, "--token", "sésame") as running:
        page = visit(running.url + "/", expected="401")
        prompt = page.get_by_label("needs its token")
        expect(prompt).to_be_focused()
        prompt.fill("wrong")
        prompt.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not this server's token")
        prompt.fill("sésame")
        prompt.press("Enter")
        expect(prompt).to_be_hidden()
        expect(page.get_by_role("alert")).to_be_hidden()
        expect(page.get_by_role("option", name="parity-3")).to_be_attached()
        assert "digit" in run(page, "Show")
