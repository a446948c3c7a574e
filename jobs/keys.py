"""Turning an LLM provider on or off for a repository, and saying how each stands."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from omni_memory.pipeline.llm import providers
from omni_memory.pipeline.llm.providers import LOCAL, PROVIDERS
from omni_memory.workspace import settings
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError, UsageError

_MAX_KEY = 4000


@dataclass
class ProviderStatus:
    name: str
    on: bool
    #: `stored`, `environment`, or None.
    key: str | None
    address: str
    cheap_model: str
    strong_model: str
    #: What stops a provider that is on from being used, with the remedy.
    fault: str | None = None


def turn_on(
    checkout: Checkout, name: str, key: str = "", base_url: str = "", model: str = ""
) -> ProviderStatus:
    """Store a key, if one is given, and allow this repository to be sent to the provider."""
    name, key = name.lower(), key.removeprefix("\ufeff").strip()
    provider, values = providers.lookup(name), settings.load(checkout)
    if len(key) > _MAX_KEY or not all("!" <= char <= "~" for char in key):
        raise UsageError("that is not a key: one has no spaces or line breaks, and only ASCII")
    if base_url and not _is_address(base_url):
        raise UsageError("--base-url must be like http://127.0.0.1:8080/v1, with no password in it")
    stored = providers.stored_keys().get(name, {})
    if name == LOCAL and not (base_url or values["llm_base_url"]):
        raise UsageError("local needs its server's address: add --base-url URL")
    inherited = providers.from_environment(provider.key_variables)
    if name != LOCAL and not (key or stored or inherited):
        raise UsageError(f"no key was given; type it at the prompt, or pipe it to `key {name}`")
    if name == LOCAL and base_url:
        settings.save(checkout, "llm_base_url", base_url)
    if key or (base_url and name != LOCAL):
        address = base_url or providers.from_environment(provider.address_variables)
        address = address or (values["llm_base_url"] if name == LOCAL else "")
        providers.store_key(name, key or stored.get("key") or inherited, address)
    for task in providers.TASKS if model else ():
        settings.save(checkout, f"llm_{task}_model", f"{name}/{model}")
    settings.save(checkout, "llm_providers", list(dict.fromkeys([*values["llm_providers"], name])))
    return next(status for status in statuses(checkout) if status.name == name)


def turn_off(checkout: Checkout, name: str, *, forget: bool = False) -> None:
    """Stop sending this repository to a provider; with `forget`, delete its stored key too."""
    name, on = name.lower(), settings.load(checkout)["llm_providers"]
    if name not in on:
        providers.lookup(name)
    settings.save(checkout, "llm_providers", [other for other in on if other.lower() != name])
    if forget:
        providers.store_key(name, None)


def statuses(checkout: Checkout) -> list[ProviderStatus]:
    """Return every provider, those that are on first and in their order of fallback."""
    values, stored, found = settings.load(checkout), providers.stored_keys(), []
    on = providers.turned_on(values)
    for name in dict.fromkeys([*on, *PROVIDERS]):
        first = on[:1] == [name]
        inherited = providers.from_environment(PROVIDERS[name].key_variables)
        key = "stored" if name in stored else "environment" if inherited else None
        models = [providers.model(values, name, task, first=first) for task in providers.TASKS]
        status = ProviderStatus(name, name in on, key, PROVIDERS[name].address, *models)
        try:
            status.address = providers.route(values, name, "strong", first=first).address
        except OmniError as error:
            status.fault = str(error) if status.on else None
        found.append(status)
    return found


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and "@" not in parts.netloc
