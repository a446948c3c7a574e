"""What requests cost, and the day's total over all of a user's repositories and processes."""

import json
import os
from functools import cache
from importlib.util import find_spec

from omni_memory.pipeline.llm.providers import LOCAL, PROVIDERS
from omni_memory.workspace import clock
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.files import read_state, write_atomic
from omni_memory.workspace.home import ensure_home, home
from omni_memory.workspace.locks import Lock

#: Dollars a token in and out for a model with no known price, set high so that the cap holds.
_UNKNOWN = (10e-6, 50e-6)
#: Code and identifiers run to more tokens than prose does.
_BYTES_A_TOKEN = 3


class CapReached(OmniError):
    pass


def tokens(text: str) -> int:
    return len(text.encode()) // _BYTES_A_TOKEN + 1


def cost(provider: str, model: str, tokens_in: int, tokens_out: int) -> float:
    if provider == LOCAL:
        return 0.0
    prices = _price_list()
    listed = prices.get(f"{PROVIDERS[provider].route}/{model}") or prices.get(model) or {}
    price_in = listed.get("input_cost_per_token") or _UNKNOWN[0]
    price_out = listed.get("output_cost_per_token") or _UNKNOWN[1]
    return float(tokens_in * price_in + tokens_out * price_out)


def spent_today() -> float:
    dollars = read_state(_path()).get(_today())
    return dollars if isinstance(dollars, float) else 0.0


def charge(dollars: float, cap: float | None = None) -> None:
    """Add to the day's total, or with a negative sum give back. It never passes a `cap`."""
    if not dollars:
        return
    ensure_home()
    with Lock(_path() + ".lock"):
        total = max(0.0, spent_today() + dollars)
        if cap is not None and total > cap:
            raise CapReached(
                f"the next request could pass the daily cap of ${cap:.2f} "
                f"(${spent_today():.2f} spent); `omni-memory config llm_daily_cap` changes it"
            )
        write_atomic(_path(), json.dumps({_today(): total}), sync=True)


@cache
def _price_list() -> dict[str, dict[str, float]]:
    """Read the list that litellm ships, without the seconds that importing it takes."""
    spec = find_spec("litellm")
    folder = os.path.dirname(spec.origin or "") if spec else ""
    return read_state(os.path.join(folder, "model_prices_and_context_window_backup.json"))


def _today() -> str:
    return clock.stamp()[:10]


def _path() -> str:
    return os.path.join(home(), "llm-spending.json")
