import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import httpx
import pytest

from spacy_nedard.cli.serve import serve
from spacy_nedard.errors import NedardError
from spacy_nedard.server import MAX_BYTES, limits
from spacy_nedard.server.running import listen

TEXT = "😀 Steve Jobs flew from Paris to California with Xqzt Blarg."
JSON = {"Content-Type": "application/json"}


def plain(results):
    return {"ents": json.loads(json.dumps([asdict(result) for result in results]))}


@pytest.mark.parametrize("spans", [None, [], [[23, 28], [2, 12], [13, 17]]])
def test_answers_are_the_linkers(client, served_linker, spans):
    request = {"text": TEXT, "spans": spans}
    links = client.post("/link", json=request | {"candidates": 3}).json()
    assert links == plain(served_linker.link(TEXT, spans, candidates=3))
    assert client.post("/explain", json=request).json() == plain(served_linker.explain(TEXT, spans))


def test_nil_names_are_kept_on_request(client):
    *_, last = client.post("/link", json={"text": TEXT, "keep_nil": True}).json()["ents"]
    assert (last["text"], last["kb_id"]) == ("Xqzt Blarg", "NIL")


def test_one_mention_is_explained_as_it_is_among_all(client):
    every = client.post("/explain", json={"text": TEXT}).json()["ents"]
    one = client.post("/explain", json={"text": TEXT, "within": [23, 28]}).json()["ents"]
    assert one == [mention for mention in every if mention["text"] == "Paris"] != []


@pytest.mark.parametrize("path", ["/link", "/explain"])
def test_an_empty_text_has_no_links(client, path):
    assert client.post(path, json={"text": ""}).json() == {"ents": []}


@pytest.mark.parametrize("path", ["/link", "/explain"])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "JSON object"),
        (b'{"text": "Par', "JSON object"),
        (b"[]", "JSON object"),
        (b"{}", "'text'"),
        (b'{"text": 1}', "'text'"),
        (b'{"text": "Paris \\ud83d"}', "'text'"),
        (b'{"text": "Paris", "span": []}', "'span'"),
        (b'{"text": "Paris", "spans": [[0]]}', "'spans.0.1'"),
        (b'{"text": "Paris", "spans": [[0, NaN]]}', "'spans.0.1'"),
        (b'{"text": "Paris", "spans": [[0, 6]]}', "outside its text"),
        (b'{"text": "Paris", "spans": [[3, 3]]}', "empty"),
        (b'{"text": "caf\xe9"}', "body"),
        pytest.param(b"[" * 100_000, "body", id="nested"),
    ],
)
def test_a_malformed_body_gets_400(client, path, body, message):
    response = client.post(path, content=body, headers=JSON)
    assert response.status_code == 400
    assert message in response.json()["detail"]


def test_json_sent_as_a_form_is_told_the_content_type(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    response = client.post("/link", content='{"text": "Paris"}', headers=form)
    assert response.status_code == 400
    assert "Content-Type" in response.json()["detail"]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 413), (5 * MAX_BYTES, 413)])
def test_the_size_limit_is_exact(client, chunked, extra, status):
    body = b'{"text": "Paris"}'.ljust(MAX_BYTES + extra)
    content = iter([body[:100], body[100:]]) if chunked else body
    assert client.post("/link", content=content, headers=JSON).status_code == status


@pytest.mark.parametrize(
    ("path", "request_", "remedy"),
    [
        ("/link", {"text": "Paris, " * (limits.MAX_RESULTS + 1)}, "Split"),
        ("/link", {"text": "In Paris", "candidates": 10**30}, "fewer candidates"),
        ("/link", {"text": "a" * 2000, "spans": [[0, 2000]]}, "shorter"),
        ("/explain", {"text": "Paris, " * (limits.MAX_EXPLANATIONS + 1)}, "within"),
    ],
)
def test_too_much_work_gets_413(client, path, request_, remedy):
    response = client.post(path, json=request_)
    assert response.status_code == 413
    assert remedy in response.json()["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "LOCALHOST"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Origin": "http://localhost:3000"}, 200),
        ({"Host": "example.org"}, 400),
        ({"Host": "localhost.example.org:8000"}, 400),
        ({"Origin": "https://example.org"}, 400),
        ({"Origin": "null"}, 400),
    ],
)
def test_only_local_names_are_answered(client, headers, status):
    assert client.post("/link", json={"text": TEXT}, headers=headers).status_code == status


def test_fifty_clients_get_the_answers_of_one(client):
    names = ["Paris", "Apple", "Java", "Mercury", "Amazon"]
    calls = [
        (["/link", "/explain"][n % 2], {"text": f"{'😀' * n} We like {names[n % 5]} and France."})
        for n in range(50)
    ]
    together = threading.Barrier(len(calls))

    def call(path, request):
        together.wait()
        return client.post(path, json=request).raise_for_status().json()

    with ThreadPoolExecutor(len(calls)) as pool:
        answers = list(pool.map(call, *zip(*calls, strict=True)))
    assert answers == [client.post(path, json=request).json() for path, request in calls]


def test_openapi_describes_what_is_served(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert list(paths) == ["/link", "/explain", "/nif"]
    assert all(set(path["post"]["responses"]) == {"200", "4XX"} for path in paths.values())
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404


def test_a_taken_port_is_named():
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(NedardError, match=f"Port {port} is taken"):
            serve(port=port)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(NedardError, match=r"needs uvicorn.*\[server\]"):
        serve()


@pytest.mark.skipif(sys.platform == "win32", reason="Sends SIGINT.")
def test_the_command_serves_on_loopback_until_interrupted(starter_index):
    command = [sys.executable, "-m", "spacy_nedard", "serve", "--port=0", "--max-bytes=50"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stderr if line.startswith("Serving")).split()[2]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                assert client.post("/link", json={"text": "In France"}).json()["ents"]
                assert client.post("/link", json={"text": TEXT}).status_code == 413
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
