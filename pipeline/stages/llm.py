"""Facts that an LLM finds in chats, commits and files, if the user has turned one on."""

from omni_memory.pipeline.stage import Context, Outputs, Stage
from omni_memory.schemas.tables.files import FILES
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.files import signature


def llm(ctx: Context) -> Outputs:
    """The facts go through the journal, from which the next `fold` makes them durable."""
    if not ctx.options.get("llm") and not ctx.settings["llm_providers"]:
        return {}
    from omni_memory.pipeline.llm.backlog import readable_files
    from omni_memory.pipeline.llm.extracting import extract
    from omni_memory.pipeline.llm.providers import turned_on

    names, files = turned_on(ctx.settings, ctx.options.get("llm")), readable_files(ctx.db)
    with ctx.db.released():
        outcome = extract(ctx.checkout, ctx.settings, names, files, ctx.progress)
    ctx.notes += outcome.notes
    ctx.unfinished = outcome.unfinished
    return {}


def _chats(checkout: Checkout) -> str:
    return signature(checkout.in_store("chats"))


STAGE = Stage(
    "llm",
    "Have an LLM, if one is on, read the chats, commits and files that it has not read.",
    "1",
    llm,
    inputs=(FILES,),
    watches=("head", "llm_providers", "history_commits"),
    options=("llm",),
    probe=_chats,
)
