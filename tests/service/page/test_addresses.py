"""A job has an address, and outlives a reload, a restart, a bad connection and the next job."""

from playwright.sync_api import expect
from serving import server

from .proxy import proxy
from .user import (
    HARD,
    ON_ROWS,
    ROWS,
    SUM,
    answer,
    button,
    cancel,
    clipboard,
    control,
    editor,
    expect_progress,
    fetched,
    run,
    start,
    upload,
    verdict,
)

TOKEN = "sésame"


def give_token(page, token):
    prompt = page.get_by_label("needs its token")
    expect(prompt).to_be_focused()
    prompt.fill(token)
    prompt.press("Enter")


def test_a_reload_brings_back_the_job_and_what_was_typed_since(page):
    upload(page, {"sum.yaml": SUM, "train.csv": ROWS})
    assert verdict(page, "Count") == ON_ROWS
    editor(page).press("ControlOrMeta+End")
    editor(page).press_sequentially("# x")
    page.reload()
    expect(page.locator("#verdict")).to_have_text(ON_ROWS)
    expect(editor(page)).to_have_value(SUM + "# x")
    expect(page.get_by_text("The input has changed")).to_be_visible()
    button(page, "Bring back its input").click()
    expect(editor(page)).to_have_value(SUM)
    expect(control(page, "Training rows")).to_have_value("train.csv")
    expect(page.get_by_text("The input has changed")).to_be_hidden()


def test_a_colleague_follows_a_link_through_a_proxy_with_a_token_and_its_failures(visit, tmp_path):
    provoked = ("401", "502", "net::ERR_")  # Chromium has several names for a connection that is dropped.
    with proxy() as gate:
        with server(tmp_path, "--token", TOKEN, "--unlisted") as running:
            gate.target = running.url
            page = visit(gate.url, provoked)
            give_token(page, "wrong")
            expect(page.get_by_text("not this server's token")).to_be_visible()
            give_token(page, TOKEN)
            expect(editor(page)).to_be_visible()
            upload(page, {"sum.yaml": SUM, "train.csv": ROWS})
            assert verdict(page, "Count") == ON_ROWS
            finished = page.url
            editor(page).fill(HARD)
            button(page, "Remove: train.csv").click()
            start(page, "Count")
            expect_progress(page)

            for fault in ("502", "offline"):
                gate.fault = fault
                expect(page.get_by_text("cannot be reached")).to_be_visible()
                expect(page.get_by_role("progressbar")).to_be_visible()
                gate.fault = None
                expect(page.get_by_text("cannot be reached")).to_be_hidden()
            page.reload()  # The token is not asked for again.
            expect_progress(page)
            button(page, "Copy the link").click()
            link = clipboard(page)

        expect(page.get_by_text("cannot be reached")).to_be_visible()
        with server(tmp_path, "--token", TOKEN, "--unlisted") as running:
            gate.target = running.url
            colleague = visit(link, provoked)
            give_token(colleague, TOKEN)
            expect(editor(colleague)).to_have_value(HARD)
            expect_progress(colleague)
            expect(colleague.locator("#recent a")).to_have_text(["Count on pasted text"])
            cancel(colleague)
            expect(page.get_by_role("status")).to_have_text("Cancelled.")  # It has followed the job all along.

            colleague.goto(finished)
            expect(colleague.locator("#verdict")).to_have_text(ON_ROWS)
            expect(editor(colleague)).to_have_value(SUM)
            expect(control(colleague, "Training rows")).to_have_value("train.csv")
            expect(colleague.get_by_text("The input has changed")).to_be_hidden()

            gate.fault = "502"
            button(colleague, "Run Count").click()
            expect(colleague.locator("#error")).to_contain_text("did not confirm the job")
            gate.fault = None
            colleague.locator("#earlier a").click()
            expect(colleague.locator("#verdict")).to_be_visible()


def test_a_running_job_outlives_a_bad_upload_and_the_next_job(page, url):
    upload(page, {"hard.json": HARD})
    job = start(page, "Count")
    upload(page, {"sheet.xlsx": b"PK\x03\x04\xff\xfe\x80"})
    expect(page.locator("#refused")).to_contain_text("Not added: sheet.xlsx")
    expect(control(page, "File name")).to_have_value("hard.json")
    expect_progress(page)

    editor(page).fill(SUM)
    assert "The earlier job, Count on hard.json, was not cancelled" in run(page, "Show")
    assert fetched(page, url, f"jobs/{job}")["state"] == "running"
    page.go_back()
    expect(editor(page)).to_have_value(HARD)
    expect_progress(page)
    cancel(page)
    assert fetched(page, url, f"jobs/{job}")["state"] == "cancelled"


def test_a_job_is_cancelled_while_it_is_being_sent(page, url):
    editor(page).fill(HARD)
    held = []
    page.route("**/v1/jobs", lambda route: held.append(route))
    with page.expect_request("**/v1/jobs"):
        button(page, "Run Count").click()
    cancel(page)
    with page.expect_response(lambda response: response.request.method == "DELETE") as cancelled:
        held[0].continue_()
    assert fetched(page, url, f"jobs/{cancelled.value.url.rpartition('/')[2]}")["state"] == "cancelled"


def test_a_job_from_a_program_is_opened_from_the_list_and_deleted(visit, url):
    page = visit(url, expected=["404"])
    request = {"command": "repair", "input": "mnist-xor", "options": {"max-iterations": 7, "mappings": "bijective"}}
    job = page.request.post(f"{url}v1/jobs", data=request).json()["id"]
    page.reload()
    page.get_by_role("link", name="Repair on mnist-xor").click()
    assert "The input has changed" not in answer(page)
    expect(page.locator("#in-force span")).to_have_text(["Mappings: bijective", "Max iterations: 7"])
    expect(control(page, "File name")).to_have_value("mnist-xor.yaml")

    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Delete: Repair on mnist-xor").click()
    expect(page.get_by_role("link", name="Repair on mnist-xor")).to_be_hidden()
    expect(page.locator("#verdict")).to_be_hidden()
    page.goto(f"{url}#job={job}")
    expect(page.locator("#error")).to_contain_text("no such job")
