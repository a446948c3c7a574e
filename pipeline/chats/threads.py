"""A chat as threads: runs of exchanges about one subject. A new request starts a new one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile

from omni_memory.pipeline.chats import replies, wording
from omni_memory.pipeline.chats.wording import has, terms
from omni_memory.pipeline.transcripts.events import Event

#: This bounds what is held at once, and what is read again when a chat goes on.
MAX_EXCHANGES = 20
#: The assistant's messages that are kept of one exchange. The last ones hold its conclusion.
_MAX_REPLIES = 4
_SAME_SUBJECT = 0.3
_MIN_TERMS = 2
_NEW_SUBJECT = (
    r"^(?:(?:ok|okay|thanks|great|good)\W+)*(?:(?:new|next|different|another|separate|unrelated)"
    r" (?:task|topic|question|issue|bug|problem)|moving on|switching (?:gears|topics?)|next up)\b"
)
#: A question that needs an answer, unlike an offer or "What next?".
_OPEN_QUESTION = r"^(?:and|what|which|how|where|when)\b(?!.*\b(?:next|else|help|to do)\b).*\?$"


@dataclass
class Exchange:
    """A user's turn and all that followed it. A chat can start without one."""

    prompt: Event
    #: How many of the user's turns came before.
    number: int
    replies: list[Event] = field(default_factory=list)
    #: Commands, edits, results and the assistant's words between them, in order.
    steps: list[Event] = field(default_factory=list)

    @cached_property
    def asked(self) -> list[str]:
        return wording.said(self.prompt.text, typed=True)

    @cached_property
    def answered(self) -> list[str]:
        return [sentence for reply in self.replies for sentence in wording.said(reply.text)]

    @property
    def edited(self) -> list[str]:
        refused = {step.call for step in self.steps if step.failed}
        return [path for step in self.steps if step.call not in refused for path in step.files]


Thread = list[Exchange]


def threads(events: Iterable[Event], first: int = 0) -> Iterator[Thread]:
    """Group events. `first` numbers the first exchange, when reading starts inside a chat."""
    thread: Thread = []
    subject: set[str] = set()
    for exchange in _exchanges(events, first):
        # Reading resumes at a thread's first record, so the turns of one record stay together.
        apart = thread and not 0 < exchange.prompt.position == thread[-1].prompt.position
        if apart and (len(thread) >= MAX_EXCHANGES or _starts_anew(exchange, thread[-1], subject)):
            yield thread
            thread, subject = [], set()
        thread.append(exchange)
        subject |= terms(" ".join([*exchange.asked, *exchange.answered]))
    if thread:
        yield thread


def _exchanges(events: Iterable[Event], number: int) -> Iterator[Exchange]:
    current = None
    # Inside a chat, what comes before the user's turn in its record ended the thread before.
    for event in dropwhile(lambda event: event.role != "user", events) if number else events:
        if event.role == "user" or current is None:
            if current:
                yield current
                number += 1
            unprompted = Event("user", at=event.at, branch=event.branch, position=event.position)
            current = Exchange(event if event.role == "user" else unprompted, number)
        if event.role == "assistant":
            current.replies = [*current.replies, event][-_MAX_REPLIES:]
        if event.role != "user":
            current.steps.append(event)
    if current:
        yield current


def _starts_anew(exchange: Exchange, last: Exchange, subject: set[str]) -> bool:
    if has(_NEW_SUBJECT, exchange.prompt.text[:200]):
        return True
    sentences = [
        s for s in map(wording.bare, exchange.asked) if s and not has(wording.SMALL_TALK, s)
    ]
    replying = has(f"{wording.CORRECTS}|{wording.RETRACTS}", " ".join(exchange.asked[:2]))
    if not sentences or replying or has(wording.DANGLING, sentences[0]):
        return False
    if has(_OPEN_QUESTION, "".join(last.answered[-1:])) and not wording.is_question(sentences[0]):
        return False
    if any(map(wording.is_question, last.answered[-2:])) or replies.proposes(last.answered[-2:]):
        # An answer may be an order or a reasoned errand, and may go on to ask for something.
        decides = f"{wording.ORDER}|{wording.REASON}"
        sentences = [first for first in sentences[:1] if not has(decides, first)]
    requests = any(has(wording.ERRAND, s) or wording.is_question(s) for s in sentences)
    words = terms(" ".join(sentences))
    return requests and len(words) >= _MIN_TERMS and wording.share(words, subject) < _SAME_SUBJECT
