"""The dashboard's server: static pages, and `Project` as JSON."""

from __future__ import annotations

import contextlib
import mimetypes
import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from omni_memory.api.results import to_json
from omni_memory.dashboard.actions import Actions
from omni_memory.dashboard.guard import Guard
from omni_memory.dashboard.views import VIEWS
from omni_memory.workspace.errors import NotFound, OmniError, describe

if TYPE_CHECKING:
    from omni_memory.project import Project

STATIC = Path(__file__).with_name("static")
_LOOPBACK = "127.0.0.1"


def serve(project: Project, port: int, listening: Callable[[str], None]) -> None:
    """Serve until interrupted. `listening` is given the full address, token and all."""
    project.status()  # outside a repository, fail here and not in the browser
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise OmniError(
            f"cannot listen on port {port} ({error.strerror}); `--port 0` picks a free one"
        ) from None
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    app = Guard(make_app(project), token, port)
    config = uvicorn.Config(app, log_level="error", lifespan="off", ws="none", server_header=False)
    listening(f"http://{_LOOPBACK}:{port}/?token={token}")
    with contextlib.suppress(KeyboardInterrupt):  # the way to stop it
        uvicorn.Server(config).run([listener])


def make_app(project: Project) -> Starlette:
    actions = Actions(project)
    for suffix in (".js", ".mjs"):  # Windows may say text/plain, which browsers will not run
        mimetypes.add_type("text/javascript", suffix)

    def read(request: Request) -> Response:
        name = request.path_params["view"]
        if name not in VIEWS:
            raise NotFound(f"there is no view {name!r}")
        return _json(VIEWS[name](project, request.query_params))

    async def act(request: Request) -> Response:
        return _json(await run_in_threadpool(actions.act, await request.body()))

    async def undo(request: Request) -> Response:
        return _json(await run_in_threadpool(actions.undo, await request.body()))

    routes = [
        Route("/", lambda _: FileResponse(STATIC / "index.html")),
        Route("/api/act", act, methods=["POST"]),
        Route("/api/undo", undo, methods=["POST"]),
        Route("/api/{view}", read),
        # An editable install, and some installers, put links in place of the files.
        Mount("/static", StaticFiles(directory=STATIC, follow_symlink=True)),
    ]
    handlers = dict.fromkeys((OmniError, OSError, ValidationError), _explain)
    return Starlette(routes=routes, exception_handlers=handlers)


def _json(result: object) -> Response:
    return Response(to_json(result), media_type="application/json")


def _explain(_: Request, error: Exception) -> Response:
    if isinstance(error, OmniError | OSError):
        return PlainTextResponse(describe(error), 404 if isinstance(error, NotFound) else 400)
    return PlainTextResponse(f"That request is malformed: {error}", 400)
