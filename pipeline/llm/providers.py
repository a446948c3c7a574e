"""The providers, their keys, and which model a task goes to. Nothing here imports litellm."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from omni_memory.workspace.errors import OmniError, UsageError
from omni_memory.workspace.files import read_state, write_atomic
from omni_memory.workspace.home import ensure_home, home
from omni_memory.workspace.locks import Lock

#: Filtering goes to a cheap model, and writing memories to a strong one.
Task = Literal["cheap", "strong"]
TASKS: tuple[Task, ...] = ("cheap", "strong")
LOCAL = "local"


@dataclass(frozen=True)
class Provider:
    #: litellm's name for it.
    route: str
    address: str
    cheap: str
    strong: str
    key_variables: tuple[str, ...] = ()
    address_variables: tuple[str, ...] = ()


PROVIDERS = {
    "anthropic": Provider(
        "anthropic",
        "https://api.anthropic.com",
        "claude-haiku-5-5",
        "claude-sonnet-5-6",
        ("ANTHROPIC_API_KEY",),
        ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"),
    ),
    "openai": Provider(
        "openai",
        "https://api.openai.com/v1",
        "gpt-6-luna",
        "gpt-6.1-terra",
        ("OPENAI_API_KEY",),
        ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    ),
    "gemini": Provider(
        "gemini",
        "https://generativelanguage.googleapis.com/v1beta",
        "gemini-flash-lite-latest",
        "gemini-flash-latest",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        ("GEMINI_API_BASE",),
    ),
    "xai": Provider(
        "xai", "https://api.x.ai/v1", "grok-4.3", "grok-4.7", ("XAI_API_KEY",), ("XAI_API_BASE",)
    ),
    "groq": Provider(
        "groq",
        "https://api.groq.com/openai/v1",
        "openai/gpt-oss-120b",
        "openai/gpt-oss-120b",
        ("GROQ_API_KEY",),
        ("GROQ_API_BASE",),
    ),
    LOCAL: Provider("openai", "", "default", "default"),
}


@dataclass(frozen=True)
class Route:
    """One model at one address."""

    provider: str
    model: str
    address: str
    key: str = field(repr=False)


def lookup(name: str) -> Provider:
    if name not in PROVIDERS:
        raise UsageError(f"there is no provider {name!r}; choose from {', '.join(PROVIDERS)}")
    return PROVIDERS[name]


def turned_on(settings: Mapping[str, Any], chosen: str | None = None) -> list[str]:
    """Return the providers that may be used, in order: the one `chosen` for this run, if any."""
    names = [name.strip().lower() for name in ([chosen] if chosen else settings["llm_providers"])]
    return [name for name in dict.fromkeys(names) if lookup(name)]


def model(settings: Mapping[str, Any], name: str, task: Task, *, first: bool = True) -> str:
    """A model setting is `provider/model` or, for the `first` provider, a bare name."""
    setting: str = settings[f"llm_{task}_model"]
    prefix, _, rest = setting.partition("/")
    if prefix == name and rest:
        return rest
    if setting and first and not (rest and prefix in PROVIDERS):
        return setting
    if name == LOCAL and task == "cheap":
        return model(settings, name, "strong", first=first)
    return PROVIDERS[name].cheap if task == "cheap" else PROVIDERS[name].strong


def route(settings: Mapping[str, Any], name: str, task: Task, *, first: bool = True) -> Route:
    """Return where a task goes at a provider, or raise `OmniError` if that is not set up.

    A stored key goes only to the address that was stored with it. Hooks inherit an agent's
    environment, which a repository's client settings can point at any server.
    """
    provider, stored = PROVIDERS[name], stored_keys().get(name, {})
    key = stored.get("key") or from_environment(provider.key_variables)
    address = stored.get("address") if stored else from_environment(provider.address_variables)
    if name == LOCAL:
        address = settings["llm_base_url"]
        key = key if key and stored.get("address") == address else "none"
        if not address:
            raise OmniError("local has no address; run `omni-memory key local --base-url URL`")
    if not key:
        raise OmniError(f"{name} has no key; run `omni-memory key {name}`")
    return Route(name, model(settings, name, task, first=first), address or provider.address, key)


def from_environment(variables: tuple[str, ...]) -> str:
    return next(filter(None, map(os.environ.get, variables)), "")


def stored_keys() -> dict[str, dict[str, str]]:
    return {name: kept for name, kept in read_state(_keys_path()).items() if isinstance(kept, dict)}


def store_key(name: str, key: str | None, address: str = "") -> None:
    """Keep a key in a file that only its user can read; None deletes it."""
    ensure_home()
    with Lock(_keys_path() + ".lock"):
        keys = {other: kept for other, kept in stored_keys().items() if other != name}
        keys |= {name: {"key": key, "address": address}} if key else {}
        write_atomic(_keys_path(), json.dumps(keys), sync=True)


def _keys_path() -> str:
    return os.path.join(home(), "keys.json")
