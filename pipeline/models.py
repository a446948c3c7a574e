"""Finding the local models, which loads nothing heavy."""

import os
from collections.abc import Mapping
from typing import Any

from omni_memory.workspace.files import signature

#: Where a model keeps its ONNX file, the smallest first.
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"


def available(settings: Mapping[str, Any]) -> str:
    """Return text that stands for the embedding model, or nothing if it is not on this machine."""
    return identity(settings["embedding_model"])


def identity(name: str) -> str:
    found = locate(name)
    if found is None:
        return ""
    weights = os.path.realpath(found[0])  # in the cache, a link to a file named by its hash
    size, changed, _ = signature(weights).split(":")
    return f"{name}@{size}:{changed if is_folder(name) else os.path.basename(weights)[:16]}"


def locate(name: str) -> tuple[str, str] | None:
    """Return the weights and the tokenizer of a folder, or of a model in the Hugging Face cache."""
    folder = _folder(name) if name else None
    if folder is None or not os.path.isfile(tokenizer := os.path.join(folder, TOKENIZER)):
        return None
    weights = (os.path.join(folder, file) for file in WEIGHTS)
    return next(((path, tokenizer) for path in weights if os.path.isfile(path)), None)


def is_folder(name: str) -> bool:
    """Only a full path is a folder, so that a repository cannot ship one under a model's name."""
    return os.path.isabs(os.path.expanduser(name))


def _folder(name: str) -> str | None:
    # The cache's documented layout is read here, since importing its client takes 100 ms or more.
    if is_folder(name):
        return os.path.expanduser(name)
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    hub = os.path.expanduser(os.environ.get("HF_HUB_CACHE") or os.path.join(home, "hub"))
    model = os.path.join(hub, "models--" + name.replace("/", "--"))
    try:
        with open(os.path.join(model, "refs", "main")) as file:
            return os.path.join(model, "snapshots", file.read().strip())
    except OSError:
        return None
