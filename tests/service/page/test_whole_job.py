"""The fix is on the first screen, files get their roles from their columns, and `identify` is a conversation."""

import pytest
from playwright.sync_api import expect
from serving import server

from .user import (
    HARD,
    ON_ROWS,
    ROWS,
    SUM,
    answer,
    button,
    cancel,
    choose,
    control,
    download,
    editor,
    expect_progress,
    fetched,
    run,
    start,
    upload,
    verdict,
)

SCREENS = [{"width": 1280, "height": 800}, {"width": 390, "height": 720}]


@pytest.mark.parametrize("instance", ["bdd-oia", "kandinsky", "sudoku", "skewed-difference"])
def test_the_fix_is_in_view_on_the_page_and_offline(instance, page, browser):
    page.get_by_label("Start from an example").select_option(instance)
    expect(control(page, "File name")).to_have_value(f"{instance}.yaml")
    for screen in SCREENS:
        page.set_viewport_size(screen)
        run(page, "Report")
        expect(page.locator("#next p").last).to_be_in_viewport(ratio=1)
    frame = page.frame_locator("iframe")
    expect(frame.get_by_role("heading", name="What to do")).to_be_attached()
    expect(frame.locator("#flags")).to_have_count(0)
    assert "--" not in frame.locator("main").inner_text()
    assert frame.locator("html").evaluate("root => root.scrollHeight <= root.clientHeight")
    _, html = download(page, "Download the report")
    for screen in SCREENS:
        with browser.new_page(viewport=screen) as offline:
            offline.set_content(html)
            expect(offline.locator("#fix")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(("name", "text"), [("predator.csv", "a,b\n0,2\n"), ("rows.txt", "a b\n0 2\n")])
def test_columns_decide_that_a_table_holds_the_training_rows(page, name, text):
    editor(page).fill(SUM)
    upload(page, {name: text})
    assert verdict(page, "Count") == ON_ROWS


def test_a_class_table_replaces_the_starter_example(page):
    upload(page, {"zoo.csv": "class,stripes,mane\nzebra,1,1\nhorse,0,1\ntiger,1,0\n"})
    expect(control(page, "File name")).to_have_value("zoo.csv")


def test_identify_asks_until_no_rival_is_left_and_a_reload_loses_no_answer(page):
    editor(page).fill("slots: {a: bool, b: bool}\nlabel: a != b\n")
    choose(page, "Identify")
    upload(page, {"pairs.csv": "a,b,label\np,q,1\nq,r,1\np,r,0\n"})
    first = start(page, "Identify")
    expect(page.locator("#question")).to_contain_text("Rivals left: 1")
    item = page.locator("#question strong").inner_text().split()[2]
    button(page, f"{int(item == 'q')}: for {item}").click()
    page.wait_for_url(lambda address: "#job=" in address and first not in address)
    answer(page)
    page.reload()
    expect(page.locator("#question")).to_contain_text("No rival is left")
    assert sorted(download(page, "Download the values")[1].split()[1:]) == ["p,0,true", "q,1,true", "r,0,true"]


def test_cancel_shows_what_was_found_and_recent_jobs_show_it_too(page):
    editor(page).fill(HARD)
    start(page, "Count")
    expect_progress(page)
    cancel(page)
    expect(page.locator("#verdict")).to_be_visible()
    expect(page.locator("#recent li").first).to_contain_text(page.locator("#verdict").inner_text()[:20])


def test_an_error_opens_the_option_that_it_names(page):
    editor(page).fill("outputs: [p]\nconcepts: 0..1\nintended: [0]\n")
    page.get_by_text("More options").click()
    control(page, "Tolerance").fill("1")
    page.get_by_text("More options").click()
    assert "Tolerance" in run(page, "Count")
    expect(control(page, "Tolerance")).to_be_visible()


def test_a_reload_asks_first_if_a_large_table_leaves_no_room_for_the_draft(page):
    editor(page).fill(SUM)
    upload(page, {"train.csv": ROWS + "0,2\n" * 700_000})
    expect(page.locator("#files")).to_contain_text("train.csv")
    editor(page).press_sequentially("# a thought")
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    assert "# a thought" in editor(page).input_value()


def test_uploads_outlive_a_refusal_for_their_size_and_a_high_limit_is_shown_as_cut(visit, tmp_path):
    with server(tmp_path, "--max-body", "4000", "--time-limit", "50") as small:
        page = visit(small.url + "/", expected=["413"])
        editor(page).fill(SUM)
        upload(page, dict.fromkeys(("train.csv", "more.csv"), ROWS + "0,2\n" * 500))
        expect(page.locator("#files li")).to_have_count(2)
        button(page, "Run Count").click()
        expect(page.locator("#message")).to_contain_text("4,000")
        page.reload()
        expect(page.locator("#files li")).to_have_count(2)
        page.get_by_text("More options").click()
        control(page, "Time limit").fill("9000")
        expect(page.locator("#in-force")).to_contain_text("Time limit: 50, the most that this server allows")


def test_a_double_click_starts_one_job(page, url):
    editor(page).fill(SUM)
    control(page, "File name").fill("clicked-twice.yaml")
    button(page, "Run Count").dblclick(delay=150)
    answer(page)
    assert [job["input"] for job in fetched(page, url, "jobs")["jobs"]].count("clicked-twice.yaml") == 1


def test_options_stay_with_a_corrected_input_and_leave_with_another(page):
    editor(page).fill(SUM)
    control(page, "Architecture").select_option("per-slot")
    editor(page).fill(SUM.replace("a + b", "a + b + 1"))
    expect(control(page, "Architecture")).to_have_value("per-slot")
    editor(page).fill("outputs: [p, q]\nconcepts: [cat, dog]\nconstraints: [p != q]\n")
    expect(control(page, "Architecture")).to_have_value("")
    expect(page.locator("#replaced")).to_contain_text("Architecture")


def test_a_test_and_traces_have_their_controls(page):
    editor(page).fill("types: {d: 0..2}\nslots: {a: d}\nlabel: a > 0\n")
    page.get_by_text("More options").click()
    control(page, "Test label").fill("a > 0")
    assert "armless" in verdict(page, "Verify")
    page.get_by_label("Start from an example").select_option("visit-in-order")
    control(page, "Supervised").select_option("every")
    assert "shortcut" in verdict(page, "Count").lower()


def test_the_table_of_compare_fits_a_phone_and_is_downloaded(page):
    page.set_viewport_size(SCREENS[1])
    editor(page).fill("slots: {bit: 'bool[3]'}\nlabel: xor(bit)\n")
    run(page, "Compare")
    expect(page.get_by_role("cell", name="65,535")).to_be_visible()
    assert page.locator("dd.table").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert "65535" in download(page, "Download as CSV")[1] and "tabular" in download(page, "Download as LaTeX")[1]
