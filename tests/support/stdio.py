"""The least MCP client: one request at a time to a server's process, with no threads of its own."""

import json


def call(server, method, **params):
    """Return the result, or None if the server has died."""
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    reply = _send(server, request) and server.stdout.readline()
    return json.loads(reply)["result"] if reply and reply.endswith(b"\n") else None


def initialise(server):
    client = {"name": "test", "version": "1"}
    opening = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    ready = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    return call(server, "initialize", **opening) and _send(server, ready)


def _send(server, message):
    try:
        server.stdin.write(json.dumps(message).encode() + b"\n")
    except BrokenPipeError:
        return False
    return True
