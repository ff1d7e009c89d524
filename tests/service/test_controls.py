"""What a client builds its controls from: the declarations, format detection and the OpenAPI description."""

import json
import re

import pytest
from service_client import NEURASP, PROLOG, SUM, call, encoded

import rs_sat
from rs_sat.formats.catalogue import FORMATS
from rs_sat.service import detection
from rs_sat.service.commands import SERVED as COMMANDS, accepted


def test_every_declared_option_is_one_that_a_job_takes(shared):
    declared = call(shared, "GET", "/v1/commands")[1]
    assert [command["name"] for command in declared["commands"]] == list(COMMANDS)
    assert [format["name"] for format in declared["formats"]] == list(FORMATS)
    values = {"whole": 1, "number": 0.5, "switch": True, "text": "1", "list": ["a"], "file": "w.csv"}
    for command in declared["commands"]:
        options = [*command["options"], *declared["reading"], *declared["limits"]]
        assert len({option["label"] for option in options}) == len(options)
        given = {each["name"]: each["choices"][-1] if each["choices"] else values[each["kind"]] for each in options}
        assert accepted(command["name"], given, 1, 1).keys() == given.keys()
    own = {(each["name"], option["name"]): option for each in declared["commands"] for option in each["options"]}
    assert own["diagnose", "predictions"].items() >= {"kind": "file", "required": True, "flag": None}.items()
    assert own["repair", "strategy"]["choices"] == ["minimum", "greedy", "random"]
    assert own["repair", "strategy"]["default"] == "minimum" and ("count", "scheduler") not in own
    reading = {option["flag"]: option for option in declared["reading"]}
    assert (reading["--label-values"]["formats"], reading["--mappings"]["formats"]) == (["deepproblog"], None)


def detect(running, text, name="pasted", encoding=None, **more):
    files = {"files_base64": {name: encoded(text, encoding)}} if encoding else {"files": {name: text}}
    code, answer = call(running, "POST", "/v1/detect", {"input": name, **files, **more})
    assert code == 200, answer
    return answer


@pytest.mark.parametrize(
    ("text", "format", "needs", "support"),
    [
        (SUM + "support: w.csv\n", "yaml", [], "w.csv"),
        (SUM + "# support: w.csv\nsupport: all\n", "yaml", [], None),
        (SUM + "support: [w.csv\n", "yaml", [], None),
        (PROLOG, "deepproblog", ["query"], None),
        (PROLOG + "query(odd(x,y,L)).\n", "deepproblog", [], None),
        (NEURASP, "neurasp", ["label"], None),
        ("(declare-const a Int)\n(assert (> a 0))\n", "smtlib", ["concepts"], None),
        ("p cnf 2 1\n1 2 0\n", "dimacs", [], None),
    ],
)
def test_pasted_text_is_detected(shared, text, format, needs, support):
    found = detect(shared, text)
    assert (found["format"], found["needs"], found["support"], found["error"]) == (format, needs, support, None)
    assert {"mappings", *needs} <= set(found["options"]) and ("query" in found["options"]) == (format == "deepproblog")


def test_an_upload_is_decoded_as_on_the_command_line(shared):
    table = "a;b\r\ncafé;€\r\n"
    for encoding in ("cp1252", "utf-16", "utf-8-sig"):
        assert detect(shared, table, "w.csv", encoding)["text"] == "a;b\ncafé;€\n"
    error = detect(shared, SUM + "# é", "t.yaml", "utf-16-le")["error"]
    assert (error["file"], error["line"]) == ("t.yaml", 1) and "UTF-8" in error["message"]
    assert detect(shared, SUM, format="dimacs")["format"] == "dimacs"
    for wrong in ({"input": "t.yaml"}, {"input": "a", "files": {"a": SUM}, "format": "yml"}):
        assert call(shared, "POST", "/v1/detect", wrong)[0] == 422


def test_detection_runs_no_script_and_ends_at_its_limit(shared, tmp_path, monkeypatch):
    script = f"open({str(tmp_path / 'ran')!r}, 'w')\nprogram = {NEURASP!r}\n"
    assert detect(shared, script, "train.py")["format"] == "neurasp" and not (tmp_path / "ran").exists()
    monkeypatch.setattr(detection, "_MOST_SECONDS", 0.2)
    found = detection.detected("pasted", b"x" + b"\n" * 500_000 + b"nn(" * 200_000, None, 2048)
    assert "time limit" in found["error"]["message"]


def test_the_openapi_description(shared):
    code, description = call(shared, "GET", "/openapi.json")
    assert code == 200 and description["info"]["version"] == rs_sat.__version__
    paths, schemas = description["paths"], description["components"]["schemas"]
    assert {"202", "400", "413", "415", "422", "429"} <= set(paths["/v1/jobs"]["post"]["responses"])
    assert set(paths["/v1/jobs/{id}"]) == {"get", "delete"}
    assert schemas["Submission"]["properties"]["command"]["enum"] == list(COMMANDS)
    assert schemas["Status"]["properties"]["state"]["enum"] == ["queued", "running", "done", "failed", "cancelled"]
    assert set(re.findall(r"#/components/schemas/(\w+)", json.dumps(description))) == set(schemas)
    assert "HTTPValidationError" not in schemas  # FastAPI's own shape of a refusal, which this server never sends
