"""The controls follow the declarations and the format, and nothing changes an answer or is lost without a word."""

import base64
import re

from playwright.sync_api import expect

from .user import (
    ON_ROWS,
    ROWS,
    SUM,
    answer,
    button,
    choose,
    control,
    editor,
    fetched,
    shortcuts,
    start,
    upload,
    verdict,
)

PROGRAM = "nn(net,[X],Y,[0,1]) :: bit(X,Y).\nodd(A,B,L) :- bit(A,X), bit(B,Y), L is (X+Y) mod 2.\n"


def tab_to(page, target):
    for _ in range(40):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


def test_every_declared_option_has_a_control_even_a_new_one(page, url):
    declared = fetched(page, url, "commands")
    new = declared["limits"][0] | {"name": "novel", "flag": "--novel", "label": "Novel"}
    declared["commands"][0]["options"].append(new)
    page.route("**/v1/commands", lambda route: route.fulfill(json=declared))
    page.reload()
    expect(page.get_by_role("radio")).to_have_count(len(declared["commands"]))
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    for command in declared["commands"]:
        choose(page, command["label"])
        shown = page.locator("#command-options label[for]:visible").all_inner_texts()
        assert shown == [option["label"] for option in command["options"]]
    shared = page.locator("section .field > label").all_text_contents()
    assert sorted(shared) == sorted(option["label"] for option in declared["reading"] + declared["limits"])


def test_a_pasted_program_is_detected_and_shows_its_fields(page):
    page.get_by_label("Start from").select_option("parity-3")
    expect(control(page, "File name")).to_have_value("parity-3.yaml")
    expect(control(page, "Query")).to_be_hidden()
    editor(page).fill(PROGRAM)
    expect(page.locator("#format")).to_have_text("Read as a DeepProbLog program. Fill in “Query” below.")
    expect(control(page, "Facts")).to_be_hidden()
    start(page, "Count")
    text = answer(page)
    assert "“Query: " in text and "--" not in text
    control(page, "Query").fill("odd(x,y,L)")
    assert verdict(page, "Count") == "1 shortcut."  # Flipping both bits keeps their parity.


def test_uploaded_rows_are_used_even_if_a_comment_names_them(page):
    editor(page).fill(SUM + "# The rows are in train.csv.\n")
    upload(page, {"train.csv": "a;b;note\r\n0;2;café\r\n".encode("cp1252")})
    assert verdict(page, "Count") == ON_ROWS
    expect(page.locator("#files")).to_contain_text("train.csv is used as the training rows")

    button(page, "Clear: Training rows").click()
    assert "Shortcut-free" in verdict(page, "Count")
    expect(page.get_by_text("This job does not use train.csv")).to_be_in_viewport()
    expect(page.locator("#verdict")).to_have_attribute("data-doubtful", "")
    button(page, "Use as the training rows: train.csv").click()
    expect(control(page, "Training rows")).to_have_value("train.csv")


def test_rows_that_the_task_names_are_the_ones_used(page):
    task = (SUM + "support: seen.csv\n").replace("\n", "\r\n").encode("utf-16")
    upload(page, {"train.csv": "a,b\n1,1\n", "seen.csv": ROWS.encode("utf-16"), "sum.yaml": task})
    with page.expect_request("**/v1/jobs") as sent:
        assert verdict(page, "Count") == ON_ROWS
    assert base64.b64decode(sent.value.post_data_json["files_base64"]["sum.yaml"]) == task
    expect(page.locator("#left-out")).to_have_text("This job does not use train.csv.")


def test_a_new_input_clears_the_options_and_can_be_undone(page):
    editor(page).fill(SUM)
    upload(page, {"train.csv": ROWS})
    control(page, "Mappings").select_option("bijective")
    assert verdict(page, "Count").startswith(f"{shortcuts([(0, 2)], one_to_one=True)} shortcut")

    page.get_by_label("Start from").select_option("parity-3")
    expect(page.locator("#replaced")).to_contain_text("last input: “Mappings”, “Training rows”, train.csv")
    with page.expect_request("**/v1/jobs") as sent:
        verdict(page, "Count")
    assert sent.value.post_data_json["options"] == {}

    upload(page, {"other.yaml": SUM + "# other\n"})
    expect(control(page, "File name")).to_have_value("other.yaml")
    button(page, "Undo").click()
    button(page, "Undo").click()
    expect(editor(page)).to_have_value(SUM)
    expect(page.locator("#in-force span")).to_have_text(["Mappings: bijective", "Training rows: train.csv"])
    button(page, "Redo").click()
    expect(control(page, "File name")).to_have_value("parity-3.yaml")


def test_a_class_table_can_be_the_input(page):
    upload(page, {"birds.csv": "class,red,big\nrobin,1,0\ncrow,0,1\n"})
    expect(page.locator("#format")).to_have_text("Read as a class table.")
    assert "It depends" in verdict(page, "Verify")  # Each value of each concept occurs in a row that must be kept.


def test_a_matrix_takes_its_names_from_a_file(page):
    upload(page, {"shares.csv": "80.5,10\n12.5,90\n"})
    button(page, "Make it the input: shares.csv").click()
    control(page, "Threshold").fill("50")
    names = {"name": "attributes.txt", "mimeType": "text/plain", "buffer": b"1 red\n2 big\n"}
    page.get_by_label("Upload a file for “Concept names”").set_input_files(names)
    expect(page.locator("#in-force")).to_contain_text("Concept names: attributes.txt")
    verdict(page, "Verify")
    expect(page.locator("main")).to_contain_text("2 concepts (red to big)")


def test_the_keyboard_is_enough(page):
    tab_to(page, page.get_by_label("Start from"))
    page.keyboard.press("ArrowDown")
    expect(control(page, "File name")).not_to_have_value("")
    tab_to(page, editor(page))
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(SUM + "support: [[0, 2]]\n")
    tab_to(page, page.get_by_role("radio", name="Count"))
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    tab_to(page, button(page, "Run Repair"))
    page.keyboard.press("Enter")
    assert re.search(r"\bRepaired\b", answer(page))
    tab_to(page, page.get_by_role("link", name="Download the repaired input"))
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.suggested_filename == "pasted-repaired.yaml"
