"""What a job tells of its run."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

#: Told a stage's name, the work that it has done and its total, which is 0 while unknown.
Progress = Callable[[str, int, int], None]


@dataclass
class StageRun:
    name: str
    status: Literal["ran", "skipped", "will run", "may run"]
    reason: str
    #: The stages whose tables it reads.
    after: list[str] = field(default_factory=list)
    #: The rows in its first output.
    rows: int = 0
    seconds: float = 0.0
    notes: list[str] = field(default_factory=list)
    unfinished: bool = False


@dataclass
class Report:
    job: str
    started_at: str
    seconds: float = 0.0
    stages: list[StageRun] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: What is particular to the job, such as the memories that `gc` quarantined.
    details: dict[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(replace(self, details={}))  # the details have forms of their own
        del fields["details"]
        return fields | self.details
