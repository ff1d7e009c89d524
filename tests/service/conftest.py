"""One server for the tests of a file that need no flags of their own."""

import pytest
from service_client import MAX_BODY, PREDICTIONS, SUM, WORLDS
from serving import server


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    """The server's working folder, with files that would be read without complaint if a job could reach them."""
    folder = tmp_path_factory.mktemp("disk")
    texts = {"t.yaml": SUM, "w.csv": WORLDS, "p.csv": PREDICTIONS, "rules.pl": "kept(1).\n", "rules.lp": "kept(1).\n"}
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def shared(tmp_path_factory, disk):
    with server(tmp_path_factory.mktemp("data"), "--max-body", MAX_BODY, cwd=disk) as running:
        yield running
