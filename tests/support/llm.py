"""A loopback server that speaks OpenAI's, Anthropic's and Gemini's protocols from a script."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NOTHING = '{"facts": []}'
HANG = object()


def facts(*found):
    return json.dumps({"facts": list(found)})


def passages(text):
    """Return the text of each passage in a task, by its id."""
    return dict(re.findall(r'(?s)<passage id="(\w+)".*?>\n(.*?)\n</passage>', text))


class Server(ThreadingHTTPServer):
    """Each request takes the next of `script`, and after that `answer(request)`.

    An answer is the model's text, an HTTP status, raw bytes, or `HANG`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.requests = [], []
        self.answer = lambda request: NOTHING
        self.closing = threading.Event()

    @property
    def sent(self):
        return "\n".join(request["text"] for request in self.requests)


def _strings(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str):
        yield value


def _wrapped(path, text):
    if path.endswith("/messages"):
        usage = {"input_tokens": 1000, "output_tokens": 100}
        content = [{"type": "text", "text": text}]
        return {
            "id": "m",
            "model": "m",
            "content": content,
            "stop_reason": "end_turn",
            "usage": usage,
        }
    if "generateContent" in path:
        content = {"role": "model", "parts": [{"text": text}]}
        usage = {"promptTokenCount": 1000, "candidatesTokenCount": 100, "totalTokenCount": 1100}
        return {
            "candidates": [{"content": content, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": "stop",
    }
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    return {"id": "c", "model": "m", "created": 1, "choices": [choice], "usage": usage}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = {"path": self.path, "headers": str(self.headers), "body": body}
        request["text"] = "\n".join(_strings(body))
        server = self.server
        server.requests.append(request)
        answer = server.script.pop(0) if server.script else server.answer(request)
        if answer is HANG:
            server.closing.wait(30)
            return
        status, reply = 200, answer
        if isinstance(answer, int):
            status, reply = answer, {"error": {"message": f"No. {self.headers['Authorization']}"}}
        elif isinstance(answer, str):
            reply = _wrapped(self.path, answer)
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
