"""An error with the fix that followed: a command fails, something changes, and it then passes."""

import os
import re
from collections.abc import Iterator

from omni_memory.pipeline.chats import replies, wording
from omni_memory.pipeline.chats.findings import Finding
from omni_memory.pipeline.chats.threads import Thread
from omni_memory.pipeline.transcripts.events import Event
from omni_memory.query.errors import signature
from omni_memory.workspace.text import shorten

#: Commands that only look, so that they neither teach by failing nor mend anything.
_LOOKS = (
    r"(?:ls|cat|head|tail|grep|rg|find|fd|echo|pwd|which|wc|tree|stat|file|diff|test|sleep|env|nl"
    r"|sed -n|type|dir|true|git (?:status|diff|log|show|blame|grep|branch)|pip (?:list|show))\b"
)
_MENDS = (
    r"\b(?:install|add|sync|upgrade|update|export|chmod|mkdir|rm|mv|cp|ln|touch|migrate|generate"
    r"|tidy|clean|start|restart|up|config|init|build|sed -i|source|checkout|pull|fetch)\b"
)
_EXPLAINS = r"\b(?:because|missing|needs?|requires?|expects?|instead of|was|wasn't|isn't|must)\b"
_INTERPRETERS = ("python", "node", "bash", "sh", "ruby")
#: Programs whose first word says what they do.
_DISPATCHERS = (
    *(
        "npm",
        "pnpm",
        "yarn",
        "bun",
        "cargo",
        "go",
        "make",
        "just",
        "git",
        "docker",
        "dotnet",
        "mvn",
    ),
    *("gradle", "gradlew", "pip", "uv", "poetry", "rake", "rails", "mix", "kubectl", "terraform"),
)
#: Past this many steps, what made a command pass can no longer be told.
_MAX_STEPS = 40
_MAX_NAMED = 3
_MAX_COMMAND = 120
_MAX_WHY = 400


def fixes(thread: Thread) -> Iterator[Finding]:
    steps = [step for exchange in thread for step in exchange.steps]
    commands = {step.call: step for step in steps if step.role == "command"}
    failing: dict[str, int] = {}
    for n, step in enumerate(steps):
        if step.role != "result" or step.call not in commands:
            continue
        command = _core(commands[step.call].text)
        if re.match(_LOOKS, command):
            continue
        task = _task(command)
        # A pipe hides the exit code, so there the error lines have to speak.
        if step.failed or (step.text and "|" in commands[step.call].text):
            first = failing.get(task)
            if step.text and (first is None or _error(steps[first]) != _error(step)):
                failing[task] = n
        elif (first := failing.get(task)) is not None:
            failed = _core(commands[steps[first].call].text)
            if found := _fix(failed, command, steps[first:n], steps[n:]):
                del failing[task]
                yield found


def _fix(failed: str, passed: str, between: list[Event], after: list[Event]) -> Finding | None:
    if len(between) > _MAX_STEPS:
        return None
    failure, refused = between[0], {step.call for step in between if step.failed}
    done = [step for step in between if step.call not in refused]
    edited = list(dict.fromkeys(path for step in done for path in step.files))
    ran = [_core(step.text) for step in done if step.role == "command"]
    ran = [c for c in ran if c != passed and re.search(_MENDS, c) and not re.match(_LOOKS, c)]
    why = _explanation(between, after)
    how = [f"running {_code(command)}" for command in ran[-_MAX_NAMED:]]
    if edited:
        how.append(f"editing {', '.join(map(os.path.basename, edited[:_MAX_NAMED]))}")
    if not how and _is_variant(failed, passed):
        how = [f"running {_code(passed)} instead"]
    error = failure.text.partition("\n")[0]
    # A failed assertion that an edit mends is ordinary work, unless somebody said why it failed.
    if not how or (edited and not ran and not why and "assert" in error.lower()):
        return None
    text = f"{_code(failed)} failed with {_code(error, 200)}. Fixed by {' and '.join(how)}. {why}"
    return Finding(
        text.strip(),
        "error_pattern",
        naming=why,
        edited=edited,
        metadata={"error": signature(error)},
        at=failure.at,
        branch=failure.branch,
    )


def _explanation(between: list[Event], after: list[Event]) -> str:
    """Return what the assistant said of the cause, on the way or in its next message."""
    closing = [step for step in after[:3] if step.role == "assistant"][:1]
    messages = [step for step in between if step.role == "assistant"] + closing
    sentences = [sentence for message in messages for sentence in wording.said(message.text)]
    telling = (s for s in map(wording.bare, reversed(sentences)) if wording.has(_EXPLAINS, s))
    why = replies.cause(sentences) or [s for s in telling if replies.states(s)][:1]
    return shorten(wording.joined(why), _MAX_WHY)


def _is_variant(failed: str, passed: str) -> bool:
    """Whether the second command is the first one run another way, and not another piece of it."""
    operands = [
        {w for w in c.split() if re.search(r"[/.]\w", w) and "=" not in w} for c in (failed, passed)
    ]
    return failed != passed and operands[0] == operands[1]


def _error(result: Event) -> str:
    return signature(result.text.partition("\n")[0])


def _core(command: str) -> str:
    """Return a command less the change of folder before it and the paging after it."""
    command = re.sub(r"^(?:cd \S+ *(?:&&|;) *)+", "", command.strip())
    return re.split(r" +2>&1| +\| *(?:head|tail|grep|tee|less)\b", command)[0].strip()


def _task(command: str) -> str:
    """Name what a command does, whatever its options, variables and launcher."""
    launcher = (
        r"^(?:\w+=\S* |sudo |npx |(?:uv|poetry|pipenv) run |bundle exec |\S*python[\d.]* -m )+"
    )
    program, *rest = re.sub(launcher, "", command).split() or [""]
    program = os.path.basename(program).rstrip("0123456789.")
    words = [word for word in rest if not word.startswith("-")]
    if program in _INTERPRETERS:
        return " ".join([program, *words[:1]])
    if program in _DISPATCHERS:
        return " ".join([program, *[word for word in words if word != "run"][:1]])
    return program


def _code(text: str, limit: int = _MAX_COMMAND) -> str:
    return f"`{shorten(text.replace('`', chr(39)), limit)}`"
