import http.client
import json
import socket
from urllib.parse import urlsplit

import pytest

from omni_memory.dashboard.markdown import tree
from omni_memory.pipeline.store import Store


def ask(address, path, body=None, token=True, **headers):
    url = urlsplit(address)
    if token:
        headers["Authorization"] = f"Bearer {url.query.removeprefix('token=')}"
    connection = http.client.HTTPConnection(url.netloc)
    connection.request("POST" if body else "GET", path, body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode(), response.headers


def test_it_listens_on_loopback_under_a_strict_policy(address):
    assert urlsplit(address).hostname == "127.0.0.1"
    status, _, headers = ask(address, "/")
    assert status == 200
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["/", "/api/memories", "/api/memories?token=wrong"])
def test_nothing_is_served_without_the_token(address, path):
    status, text, _ = ask(address, path, token=False)
    assert (status, "omni-memory ui" in text) == (403, True)


@pytest.mark.parametrize("headers", [{"Host": "shop.invalid"}, {"Origin": "http://shop.invalid"}])
def test_a_foreign_host_or_origin_is_refused(address, headers):
    assert ask(address, "/api/memories", **headers)[0] == 403


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/api/act", "{", 400),
        ("/api/act", json.dumps({"action": "erase", "id": "x"}), 400),
        ("/api/act", json.dumps({"action": "lock", "id": "x"}), 404),
        ("/api/undo", json.dumps({"step": "x"}), 404),
        ("/api/memories?offset=-1", None, 400),
        ("/api/review?queue=other", None, 404),
        ("/api/code?path=../..", None, 404),
        ("/static/../server.py", None, 404),
    ],
)
def test_bad_requests_are_refused(address, path, body, status):
    assert ask(address, path, body)[0] == status


def test_no_lock_is_held_while_idle(address, shop):
    assert ask(address, "/api/code")[0] == 200
    with Store(shop.project.checkout, wait=False) as db:
        assert db.fingerprint("scan")


def test_a_port_in_use_gets_advice(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = shop.run("ui", "--no-open", "--port", taken.getsockname()[1], code=1)
    assert "--port 0" in done.stderr


def test_markdown_has_no_html_links_or_images():
    text = "<script>x</script> [a](http://shop.invalid) ![b](http://shop.invalid/b.png) `c`"
    [paragraph] = tree(text)
    *words, code = paragraph["children"]
    assert "".join(words) == "<script>x</script> a b "
    assert code == {"tag": "code", "children": ["c"]}
