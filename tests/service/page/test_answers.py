"""Answers, progress and errors are in view, speak of the page's controls, and can be taken away."""

import json

import pytest
from playwright.sync_api import expect

from .user import (
    HARD,
    LAPTOP,
    PHONE,
    ROWS,
    SUM,
    button,
    cancel,
    choose,
    clipboard,
    control,
    download,
    editor,
    run,
    shortcuts,
    start,
    upload,
    verdict,
)

SWAPPED = "true_a,true_b,pred_a,pred_b\n" + "0,2,2,0\n" * 20


def overflow(frame):
    return frame.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def expect_pictures(page):
    widths = "images => Promise.all(images.map((image) => image.decode().then(() => image.naturalWidth)))"
    assert min(page.locator("figure img").evaluate_all(widths)) > 0


@pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_progress_an_error_and_a_report_are_in_view(visit, url, viewport):
    page = visit(url, viewport=viewport)
    editor(page).fill(HARD)
    page.get_by_text("More options").click()
    page.get_by_text("Options of “Count”").click()
    start(page, "Count")
    expect(page.get_by_role("progressbar")).to_be_in_viewport(ratio=1)
    cancel(page)

    editor(page).fill(SUM.replace("a + b", "a + oops"))
    assert "pasted, line 3, column 12" in run(page, "Show")
    expect(page.locator("#error")).to_be_in_viewport(ratio=1)
    assert page.locator("#excerpt").inner_text() == "label: a + oops\n           ^"
    button(page, "Go to the line").click()
    expect(editor(page)).to_be_focused()
    assert editor(page).evaluate("text => text.value.slice(text.selectionStart, text.selectionEnd)") == "oops"

    upload(page, {"a_long_name_" * 8 + ".csv": ROWS, "sum.yaml": SUM})
    run(page, "Report")
    expect(page.locator("#verdict")).to_be_in_viewport(ratio=1)
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("What to do")
    assert [overflow(frame) for frame in page.frames] == [0, 0]
    assert download(page, "Download the report") == ("sum-report.html", page.locator("iframe").get_attribute("srcdoc"))


def test_diagnose_and_risk_have_their_controls_and_pictures(page):
    upload(page, {"sum.yaml": SUM, "train.csv": ROWS})
    choose(page, "Diagnose")
    button(page, "Run Diagnose").click()
    expect(page.locator("#error")).to_contain_text("choose a file for “Predictions”")
    upload(page, {"model.csv": SWAPPED})
    run(page, "Diagnose")
    expect(page.locator("#verdict")).to_have_class("bad")
    expect(control(page, "Training rows")).to_have_value("train.csv")
    expect_pictures(page)
    assert "The earlier job, Diagnose on sum.yaml, is kept" in run(page, "Risk")
    expect_pictures(page)


def test_a_repair_a_list_and_an_export_are_downloaded_under_the_name_of_the_input(page):
    upload(page, {"sum.yaml": SUM, "train.csv": ROWS})
    run(page, "Enumerate")
    name, lines = download(page, "Download the list")
    assert name == "sum-enumerate.jsonl"
    assert len([json.loads(line) for line in lines.splitlines()]) == shortcuts([(0, 2)])
    choose(page, "Export")
    page.locator("#command-options select:visible").select_option("dimacs")
    run(page, "Export")
    name, formula = download(page, "Download the file")
    assert name == "sum-export.cnf" and "p cnf" in formula
    run(page, "Repair")
    name, repaired = download(page, "Download the repaired input")
    assert name == "sum-repaired.yaml"
    upload(page, {name: repaired})
    assert "Shortcut-free" in verdict(page, "Verify")


def test_a_long_count_is_copied_in_full_and_a_refusal_names_its_control(visit, url):
    page = visit(url, expected=["422"])
    editor(page).fill("types: {digit: 0..49}\nslots: {a: digit}\nlabel: a\nsupport: [[0]]\n")
    assert "--" not in run(page, "Count")
    button(page, "Copy: Shortcuts").click()
    assert clipboard(page) == str(50**49 - 1)  # All values but one are free.
    page.get_by_text("More options").click()
    control(page, "Time limit").fill("soon")
    button(page, "Run Count").click()
    expect(page.locator("#error")).to_contain_text("“Time limit” must be a number")


def test_names_and_rows_stay_text(page):
    task = {"types": {"kind": ["<b>x", "<b>y"]}, "slots": {"a": "kind", "b": "kind"}, "label": "a == b"}
    upload(page, {"<b>task.json": json.dumps(task), "<b>rows.csv": "a,b\n<b>x,<b>z\n"})
    assert "<b>rows.csv, line 2, column 2" in run(page, "Verify")
    assert page.locator("#excerpt").inner_text() == "<b>x,<b>z"
    assert page.locator("b").count() == 0
    button(page, "Remove: <b>rows.csv").click()
    assert "<b>x" in run(page, "Verify")
    assert page.locator("b").count() == 0
    run(page, "Report")
    expect(page.locator("iframe")).to_have_attribute("sandbox", "allow-same-origin")  # and so no script
    report = page.frame_locator("iframe")
    expect(report.locator("body")).to_contain_text("<b>x")
    assert report.locator("b").filter(has_text="task.json").count() == 0


def test_a_verdict_that_warns_of_a_near_shortcut_is_not_green(page):
    green, amber = "rgb(21, 128, 61)", "rgb(161, 98, 7)"
    for rare, colour in ((1, amber), (1000, green)):
        upload(page, {"sum.yaml": SUM, "train.csv": f"a,b,count\n0,2,1000\n1,1,1000\n0,0,{rare}\n"})
        headline = verdict(page, "Count")
        assert headline.startswith("Near-shortcut" if rare == 1 else "Shortcut-free")
        assert page.locator("#verdict").evaluate("box => getComputedStyle(box).borderLeftColor") == colour
