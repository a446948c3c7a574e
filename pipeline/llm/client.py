"""The one place that imports litellm, and only when a request is about to be sent."""

import os
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

from omni_memory.pipeline.llm.providers import PROVIDERS, Route
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.redact import MARK, redact
from omni_memory.workspace.text import shorten

MAX_REPLY_TOKENS = 4000

#: litellm reads these as it is imported. Without them it downloads lists and loads `.env` files.
_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOG": "CRITICAL",
}


@dataclass(frozen=True)
class Reply:
    text: str
    tokens_in: int
    tokens_out: int


class RequestFailed(OmniError):
    """`billed` says whether the provider may have done the work all the same."""

    def __init__(self, message: str, *, billed: bool = False, refused: bool = False) -> None:
        super().__init__(message)
        #: `refused` marks a request that the provider would not take as it was written.
        self.billed, self.refused = billed, refused


def complete(
    route: Route, task: str, material: str, schema: dict[str, Any] | None, timeout: float
) -> Reply:
    """Send one request, with no retries. The caller has redacted the material."""
    litellm, openai = _libraries()
    shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
    try:
        response = litellm.completion(
            model=f"{PROVIDERS[route.provider].route}/{route.model}",
            messages=[{"role": "system", "content": task}, {"role": "user", "content": material}],
            api_base=route.address,
            api_key=route.key,
            response_format=shape if schema else None,
            max_tokens=MAX_REPLY_TOKENS,
            timeout=timeout,
            max_retries=0,
            drop_params=True,
        )
    except openai.OpenAIError as error:
        raise _explained(route, error, timeout) from None
    usage = getattr(response, "usage", None)
    counts = (getattr(usage, name, 0) or 0 for name in ("prompt_tokens", "completion_tokens"))
    text = response.choices[0].message.content if response.choices else None
    return Reply(text or "", *counts)


def _explained(route: Route, error: Exception, timeout: float) -> RequestFailed:
    name, status = route.provider, getattr(error, "status_code", None)
    if status == 408:
        return RequestFailed(f"{name} timed out after {timeout:g} s (llm_timeout)", billed=True)
    if status in (401, 403):
        return RequestFailed(f"{name} refused the key ({status}); run `omni-memory key {name}`")
    if status == 429:
        return RequestFailed(f"{name} is limiting the rate of requests (429)")
    said = shorten(redact(str(error).replace(route.key, MARK)), 200)
    return RequestFailed(f"{name} failed for {route.model}: {said}", refused=status in (400, 422))


@cache
def _libraries() -> tuple[Any, Any]:
    os.environ.update(_OFFLINE)
    # litellm's own type declarations make pydantic warn, on the terminal, during a request.
    warnings.filterwarnings("ignore", category=UserWarning, module="pydantic")
    import litellm
    import openai

    litellm.telemetry = False
    litellm.suppress_debug_info = True  # it would print a banner to stdout on each error
    litellm.disable_hf_tokenizer_download = True
    return litellm, openai
