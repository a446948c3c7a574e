"""Extraction by the user's own agent, and the estimate of what an LLM would cost."""

import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator

from omni_memory.jobs.capture import fold_duplicates
from omni_memory.jobs.reading import refresh
from omni_memory.jobs.report import Report
from omni_memory.pipeline.llm import answers, ledger, providers, spending, tasks
from omni_memory.pipeline.llm.answers import BrokenAnswer, Fact
from omni_memory.pipeline.llm.backlog import Backlog, batches, readable_files
from omni_memory.pipeline.llm.extracting import shown
from omni_memory.pipeline.llm.facts import Intake
from omni_memory.pipeline.llm.passages import Passage
from omni_memory.pipeline.llm.router import filters
from omni_memory.pipeline.store import Store
from omni_memory.workspace import clock, git, settings
from omni_memory.workspace.checkout import Checkout
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.text import plural

NOTHING_LEFT = "Nothing is left to read: memory is up to date with chats, commits and files."
#: Characters of material in one task. Clients cut a command's output at about 30,000.
_AGENT_BATCH = 20_000
#: Seconds to wait for a background run that is using the LLM.
_WAIT = 30
#: The share of a request's tokens that its reply is reckoned at.
_REPLY_SHARE = 0.2
_SOURCES = {"session": "chats", "commit": "commits", "file": "files"}
_HAND_BACK = """\
Hand the JSON over on standard input, also if it has no facts:

omni-memory capture <<'JSON'
{"facts": []}
JSON

Then run `omni-memory build --prompt` for the next passages, until it says that nothing is left."""


def agent_task(checkout: Checkout) -> str:
    """Return the task with the next unread passages, which `capture_facts` then marks as read."""
    files = _files(checkout)
    with ledger.lock(checkout, _WAIT):
        intake, size = Intake(checkout), 0
        offered: list[Passage] = []
        for passage in intake.backlog.waiting(files, settings.load(checkout)["history_commits"]):
            size += len(passage.shown())
            if offered and size > _AGENT_BATCH:
                break
            offered.append(passage)
        intake.ledger.offered = {p.id: intake.backlog.places[p.id] for p in offered}
        intake.close()
    return f"{tasks.EXTRACT}\n\n{_HAND_BACK}\n\n{shown(offered)}" if offered else NOTHING_LEFT


def capture_facts(checkout: Checkout, answer: str) -> Report:
    """Take an agent's answer through the checks that an LLM's meets."""
    started, report = time.perf_counter(), Report("capture", clock.stamp())
    try:
        facts, faults = answers.parse(answers.listed(answer))
    except BrokenAnswer as error:
        raise OmniError(f"cannot read the facts: {error}") from None
    files = _files(checkout)
    with ledger.lock(checkout, _WAIT):
        intake = Intake(checkout)
        places = {tuple(place) for place in intake.ledger.offered.values()}
        found = (passage for place in places for passage in intake.backlog.reread(*place))
        offered = [passage for passage in found if passage.id in intake.ledger.offered]
        others = list(_named_sources(Backlog(checkout, intake.ledger), facts, files))
        # An answer that is about something else, or is all wrong, has not dealt with the task.
        answered = any(answers.source_of(fact, offered) for fact in facts) or not (facts or faults)
        intake.refused += faults
        intake.take(facts, offered if answered else [], others)
        intake.close()
    report.details = intake.details() | {"accepted": len(facts) + len(faults) - len(intake.refused)}
    report.notes = [f"Refused {why}" for why in intake.refused]
    if report.details["memories"]:
        fold_duplicates(checkout, report)
    report.seconds = round(time.perf_counter() - started, 3)
    return report


def estimate(checkout: Checkout, llm: str | None) -> Report:
    """Say what is queued and what it would cost: with the providers that are on, else with each."""
    started, report = time.perf_counter(), Report("dry-run", clock.stamp())
    values = settings.load(checkout)
    names = providers.turned_on(values, llm)
    waiting = Backlog(checkout, ledger.load(checkout)).waiting(
        _files(checkout), values["history_commits"]
    )
    kinds, requests, tokens, filtered = Counter[str](), 0, 0, 0
    for batch in batches(waiting):
        kinds.update(passage.type for passage in batch)
        size = spending.tokens(tasks.EXTRACT + shown(batch))
        requests, tokens = requests + 1, tokens + size
        filtered += 0 if batch[0].cursor else size
    dollars = {}
    for n, name in enumerate(names or providers.PROVIDERS):
        first = bool(names) and not n
        cheap, strong = (providers.model(values, name, t, first=first) for t in providers.TASKS)
        cost = spending.cost(name, strong, tokens, round(tokens * _REPLY_SHARE))
        cost += spending.cost(name, cheap, filtered, 0) if filters(values, name, first=first) else 0
        dollars[name] = round(cost, 4)
    cap, spent = values["llm_daily_cap"], spending.spent_today()
    report.details = {"passages": dict(kinds), "requests": requests, "tokens": tokens}
    report.details |= {"dollars": dollars, "daily_cap": cap, "spent_today": round(spent, 4)}
    sources = ", ".join(f"{n:,} from {_SOURCES[kind]}" for kind, n in kinds.items())
    report.notes = [
        f"Queued: {plural(kinds.total(), 'passage')}{f' ({sources})' if sources else ''}, "
        f"about {tokens:,} tokens in {plural(requests, 'request')}. Nothing was sent.",
        *(
            f"  {name}: about ${cost:.2f} if the filter drops nothing"
            for name, cost in dollars.items()
        ),
        f"The daily cap is ${cap:.2f}, and ${spent:.2f} is spent today.",
        *([] if names else ["No LLM is on; `omni-memory key PROVIDER` turns one on."]),
    ]
    report.seconds = round(time.perf_counter() - started, 3)
    return report


def _files(checkout: Checkout) -> dict[str, str]:
    refresh(checkout)
    with Store(checkout) as db:
        return readable_files(db)


def _named_sources(
    backlog: Backlog, facts: Iterable[Fact], files: dict[str, str]
) -> Iterator[Passage]:
    """Yield the files and commits that facts name, which an agent may have read for itself."""
    root = backlog.checkout.root
    for name in dict.fromkeys(name for fact in facts for name in (fact.passage, *fact.files)):
        if name in files:
            yield from backlog.reread("file", name, files[name])
        elif re.fullmatch(r"[0-9a-f]{7,64}", name) and name not in backlog.ledger.offered:
            sha = git.text(root, "rev-parse", "-q", "--verify", f"{name}^{{commit}}", ok=(0, 1))
            yield from backlog.reread("commit", sha) if sha else ()
