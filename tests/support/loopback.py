"""A scripted model on loopback that speaks the four clients' APIs, and keeps their requests."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4


@dataclass
class Call:
    """A turn in which the model uses a tool. Any other turn is plain text."""

    tool: str
    arguments: dict


class Model:
    """Each request that offers tools takes the next step; a function is called to get its step."""

    def __init__(self, *steps):
        self.steps, self.requests = list(steps), []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def step(self, request):
        if not request.get("tools"):
            return "A title or a summary."
        self.requests.append(json.dumps(request, ensure_ascii=False))
        step = self.steps.pop(0) if self.steps else "Done."
        return step() if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        stream = next((made for end, made in _APIS.items() if path.endswith(end)), None)
        if stream is None:
            return self.do_GET()
        events = stream(self.server.model.step(json.loads(body)), uuid4().hex)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None

    def do_GET(self):
        self.send_error(404)

    # Clients have this as their proxy too, so whatever else they try ends here.
    do_CONNECT = do_HEAD = do_GET

    def log_message(self, *_):
        pass


def _anthropic(step, id_):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": f"toolu_{id_}", "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": id_, "type": "message", "role": "assistant", "model": "m", "content": []}
    reason = "tool_use" if isinstance(step, Call) else "end_turn"
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(step, id_):
    if not isinstance(step, Call):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "id": f"msg_{id_}", "role": "assistant", "content": content}
    elif "input" in step.arguments:
        item = {"type": "custom_tool_call", "call_id": id_, "name": step.tool, **step.arguments}
    else:
        arguments = json.dumps(step.arguments)
        item = {"type": "function_call", "call_id": id_, "name": step.tool, "arguments": arguments}
        if "." in step.tool:  # an MCP server's tool
            item["namespace"], item["name"] = step.tool.split(".")
    return [
        {"type": "response.created", "response": {"id": id_}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id_}},
    ]


def _gemini(step, _):
    is_call = isinstance(step, Call)
    part = (
        {"functionCall": {"name": step.tool, "args": step.arguments}} if is_call else {"text": step}
    )
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


def _completions(step, id_):
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": id_, "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": step}, "stop"
    return [{"id": id_, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}]


_APIS = {
    "/messages": _anthropic,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/chat/completions": _completions,
}
