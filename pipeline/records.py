"""Checking a memory that comes from outside, such as a line of an import or a teammate's shard."""

import posixpath
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from omni_memory.schemas.memory import KINDS, MAX_TEXT, ORIGINS, STATUSES, Memory
from omni_memory.workspace import clock
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.redact import redact
from omni_memory.workspace.text import shorten

_DAYS = ("%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%a, %d %b %Y")
_DATES = (
    *(day + time for time in ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %z") for day in _DAYS),
    "%a %b %d %H:%M:%S %Y %z",  # git's own
)


def _one_of(choices: tuple[str, ...]) -> AfterValidator:
    def check(value: str) -> str:
        word = value.strip().lower().replace(" ", "_").replace("-", "_")
        if word not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return word

    return AfterValidator(check)


def _as_stamp(moment: datetime) -> str:
    if moment.year < 1970:
        raise ValueError("must not be before 1970")
    return clock.stamp((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def _respelled(given: object) -> object:
    """Read the usual spellings of a date that leave no doubt about day and month."""
    if not isinstance(given, str) or given[4:5] == "-":
        return given
    for spelling in _DATES:
        with suppress(ValueError):
            return datetime.strptime(given.strip().replace(" GMT", " +0000"), spelling)
    return given


def _inside(path: str) -> str:
    clean = posixpath.normpath(path.strip().replace("\\", "/"))
    if clean.split("/")[0] in ("", ".", "..") or clean[1:3] == ":/" or "\0" in clean:
        raise ValueError("must be a path inside the repository, relative to its root")
    return clean


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


Id = Annotated[str, Field(pattern=r"^\w[\w.:-]{0,79}$")]
Hash = Annotated[str, Field(pattern=r"^\w{1,64}$")]
Line = Annotated[int, Field(ge=1, lt=2**31)]
Time = Annotated[datetime, BeforeValidator(_respelled), AfterValidator(_as_stamp)]
Path = Annotated[str, AfterValidator(_inside)]
Text = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(_not_blank)]
Words = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class _Part(BaseModel):
    """Names may be in any letter case, and a null stands for an absent field."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {str(k).strip().lower(): v for k, v in given.items() if v is not None and v != ""}


class _Caller(_Part):
    path: Path
    symbol: str | None = None
    fingerprint: Hash


class _Anchor(_Part):
    path: Path
    symbol: str | None = None
    fingerprint: Hash | None = None
    body: Hash | None = None
    blob: Hash | None = None
    line: Line | None = None
    end_line: Line | None = None
    commit: Hash | None = None
    callers: list[_Caller] | None = None


class _Source(_Part):
    type: str
    ref: str = ""
    detail: str | None = None
    quote: str | None = None


class _Link(_Part):
    id: Id
    relation: str = "related"


class _Revision(_Part):
    text: str
    at: Time


class _Record(_Part):
    text: Text
    id: Id | None = None
    kind: Annotated[str, _one_of(KINDS)] = "fact"
    status: Annotated[str, _one_of(STATUSES)] = "active"
    status_reason: str | None = None
    anchors: list[_Anchor] = []
    sources: list[_Source] = []
    tags: Words = []
    entities: Words = []
    metadata: dict[str, JsonValue] = {}
    origin: Annotated[str, _one_of(ORIGINS)] = "imported"
    branch: str | None = None
    branch_id: str | None = None
    author: str | None = None
    created_at: Time | None = None
    updated_at: Time | None = None
    expires_at: Time | None = None
    locked: bool = False
    external: bool = False
    private: bool = False
    conflicts: list[Id] = []
    compatible: list[Id] = []
    links: list[_Link] = []
    supersedes: list[Id] = []
    superseded_by: Id | None = None
    superseded_on: Id | None = None
    revisions: list[_Revision] = []
    uses: Annotated[int, Field(ge=0, lt=2**31)] = 0
    last_used_at: Time | None = None


def parse_record(given: object, where: str) -> Memory:
    """Return the memory, or raise `OmniError` naming `where` it stands and what is wrong."""
    if not isinstance(given, dict):
        raise OmniError(f'{where} is not a memory: expected an object such as {{"text": "…"}}')
    try:
        fields = _Record.model_validate(given).model_dump(exclude_none=True, warnings=False)
    except ValidationError as error:
        raise OmniError(f"{where}: {_first_fault(error)}") from None
    for anchor in fields["anchors"]:
        anchor.setdefault("symbol", None)
    fields["links"] = [link for link in fields["links"] if link["relation"] != "similar"]
    return Memory.from_dict(fields)


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    field = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        return f"`{field}` is missing or empty"
    advice = fault["msg"].removeprefix("Value error, ")
    if fault["type"].startswith("datetime"):
        advice = "write it as 2027-01-02 or 2027-01-02T10:00:00Z"
    return f"`{field}` cannot be {shorten(redact(repr(fault['input'])[:4000]), 60)}: {advice}"
