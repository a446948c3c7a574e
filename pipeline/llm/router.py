"""Sending a task to the first provider that is turned on and answers, within the daily cap."""

from collections.abc import Mapping
from typing import Any

from omni_memory.pipeline.llm import client, providers, spending
from omni_memory.pipeline.llm.client import MAX_REPLY_TOKENS, RequestFailed
from omni_memory.pipeline.llm.providers import Route, Task
from omni_memory.workspace.errors import OmniError


class Unavailable(OmniError):
    """Every provider that is turned on has failed in this run."""


class Router:
    """A provider that fails is not asked again in this run, so a failure costs one request."""

    def __init__(self, settings: Mapping[str, Any], names: list[str]) -> None:
        self._settings, self._first, self._left = settings, names[0], list(names)
        self._schemaless: set[str] = set()
        self.requests, self.dollars = 0, 0.0
        self.failures: list[str] = []

    @property
    def filters(self) -> bool:
        """Whether there is a cheaper model than the strong one, for filtering to save anything."""
        return any(
            filters(self._settings, name, first=name == self._first) for name in self._left[:1]
        )

    def ask(self, task: Task, instructions: str, material: str, schema: dict[str, Any]) -> str:
        while self._left:
            name = self._left[0]
            try:
                route = providers.route(self._settings, name, task, first=name == self._first)
                shape = None if name in self._schemaless else schema
                return self._send(route, instructions, material, shape)
            except OmniError as error:
                # Some servers take no schema. Replies are validated either way.
                if getattr(error, "refused", False) and name not in self._schemaless:
                    self._schemaless.add(name)
                else:
                    self.failures.append(str(error))
                    del self._left[0]
        raise Unavailable("no provider answered")

    def _send(
        self, route: Route, instructions: str, material: str, schema: dict[str, Any] | None
    ) -> str:
        """Charge the most that a request can cost before it goes, and give the rest back."""
        sent = spending.tokens(instructions + material)
        most = cost = spending.cost(route.provider, route.model, sent, MAX_REPLY_TOKENS)
        spending.charge(most, self._settings["llm_daily_cap"])
        self.requests += 1
        try:
            timeout = self._settings["llm_timeout"]
            reply = client.complete(route, instructions, material, schema, timeout)
            used = reply.tokens_in or sent, reply.tokens_out or spending.tokens(reply.text)
            cost = spending.cost(route.provider, route.model, *used)
        except RequestFailed as error:
            cost = most if error.billed else 0.0
            raise
        finally:
            spending.charge(cost - most)
            self.dollars += cost
        return reply.text


def filters(settings: Mapping[str, Any], name: str, *, first: bool = True) -> bool:
    cheap = providers.model(settings, name, "cheap", first=first)
    return cheap != providers.model(settings, name, "strong", first=first)
