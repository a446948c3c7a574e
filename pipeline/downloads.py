"""Fetching a model from Hugging Face. A failure is quick, and is not tried again that day."""

import json
import os

from omni_memory.pipeline.models import TOKENIZER, WEIGHTS, is_folder, locate
from omni_memory.workspace import clock
from omni_memory.workspace.files import read_state, write_atomic
from omni_memory.workspace.home import ensure_home, home
from omni_memory.workspace.text import shorten

_SECONDS_TO_ANSWER = 4


def fetch(name: str) -> str | None:
    """Download a model that is not here yet. Returns why it is still missing, if it is."""
    if not name or locate(name):
        return None
    if is_folder(name):
        return f"{name} holds no ONNX model with a {TOKENIZER}"
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
        return f"{name} was not fetched, since HF_HUB_OFFLINE is set"
    path, today = os.path.join(home(), "failed-downloads.json"), clock.stamp()[:10]
    failures = read_state(path)
    if failures.get(name) == today:
        return f"{name} could not be fetched earlier today; delete {path} to try again now"
    if (fault := _download(name)) is None:
        return None
    ensure_home()
    write_atomic(path, json.dumps(failures | {name: today}))
    return f"{name} could not be fetched ({shorten(fault, 100)}); that is tried again tomorrow"


def _download(name: str) -> str | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import huggingface_hub as hub

    def ask(file: str) -> None:
        hub.get_hf_file_metadata(hub.hf_hub_url(name, file), timeout=_SECONDS_TO_ANSWER)

    try:
        ask(TOKENIZER)  # a download would retry for a minute where there is no network
        for file in WEIGHTS:
            try:
                ask(file)
            except (hub.errors.EntryNotFoundError, hub.errors.HfHubHTTPError):
                continue
            hub.hf_hub_download(name, TOKENIZER)
            hub.hf_hub_download(name, file)
            return None
    except Exception as error:  # noqa: BLE001 (each release has other HTTP errors)
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return "it has no ONNX file"
