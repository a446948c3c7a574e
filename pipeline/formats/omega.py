"""OMEGA's export: one JSON object that holds the notes of every project."""

import os
from collections.abc import Callable
from typing import Any

from omni_memory.pipeline.records import parse_record
from omni_memory.workspace import clock
from omni_memory.workspace.errors import OmniError
from omni_memory.workspace.text import plural

ENCRYPTED = "ENC:"
EXPORT_COMMAND = """OMEGA_ENCRYPT=0 python -c "import omega; omega.export_memories('out.json')\""""
_KINDS = {
    "decision": "decision",
    "constraint": "constraint",
    "lesson_learned": "lesson",
    "error_pattern": "error_pattern",
    "user_preference": "preference",
    "task_completion": "task_completion",
    "session_summary": "summary",
    "checkpoint": "checkpoint",
    "reminder": "reminder",
}
#: A checkpoint's fields, under our names.
_CHECKPOINT = {
    "task_title": "task",
    "plan": "plan",
    "progress": "progress",
    "files_touched": "files",
    "decisions": "decisions",
    "key_context": "context",
    "next_steps": "next_steps",
}
_LONGEST_TTL = 100 * 365 * clock.DAY


def is_export(value: object) -> bool:
    return (
        isinstance(value, dict)
        and "text" not in value
        and ("nodes" in value or str(value.get("version")).startswith("omega"))
    )


def records(
    export: dict[str, Any], name: str, is_wanted: Callable[[str], bool]
) -> tuple[list[tuple[str, object]], list[str]]:
    """Return the notes whose project (empty for none) is wanted, and word of the others."""
    nodes = export.get("nodes")
    if not isinstance(nodes, list) or not all(isinstance(node, dict) for node in nodes):
        raise OmniError(f"{name} is not a whole OMEGA export: `nodes` must be a list of notes")
    ids = {str(node.get("id")) for node in nodes}
    found: list[tuple[str, object]] = []
    others, blank = [], 0
    for number, node in enumerate(nodes, 1):
        metadata = _table(node.get("metadata"))
        project, where = str(metadata.get("project") or ""), f"{name} note {number}"
        if not is_wanted(project):
            others.append(project)
        elif not str(node.get("content") or "").strip():
            blank += 1
        else:
            found.append((where, _record(node, metadata, ids, where)))
    notes = [f"Left out {plural(blank, 'empty note')}."] if blank else []
    if others:
        names = sorted({os.path.basename(path.replace("\\", "/").rstrip("/")) for path in others})
        listed = ", ".join(names[:5]) + ", …" * (len(names) > 5)
        notes.append(f"Left {plural(len(others), 'note')} of other projects ({listed}).")
    return found, notes


def _record(
    node: dict[str, Any], metadata: dict[str, Any], ids: set[str], where: str
) -> dict[str, Any]:
    kind = _KINDS.get(str(metadata.get("event_type")), "fact")
    record = {
        "id": node.get("id"),
        "text": node["content"],
        "kind": kind,
        "created_at": node.get("created_at"),
        "uses": node.get("access_count"),
        "last_used_at": node.get("last_accessed"),
        "tags": metadata.get("tags"),
        "sources": [{"type": "omega", "ref": str(metadata.get("session_id") or node.get("id"))}],
    }
    if metadata.get("superseded"):
        successor = metadata.get("superseded_by")
        record |= {
            "status": "superseded",
            "superseded_by": successor if str(successor) in ids else None,
        }
    if kind == "checkpoint":
        saved = _table(metadata.get("checkpoint_data"))
        record["metadata"] = {
            ours: saved[theirs] for theirs, ours in _CHECKPOINT.items() if saved.get(theirs)
        }
    if kind == "reminder" and metadata.get("remind_at"):
        due = parse_record({"text": "-", "created_at": metadata["remind_at"]}, where).created_at
        record["metadata"] = {"due_at": due}
        if metadata.get("reminder_status") == "dismissed":
            record["status"] = "forgotten"
    record["private"] = kind in ("checkpoint", "reminder")
    ttl: Any = node.get("ttl_seconds")
    ttl = float(ttl) if isinstance(ttl, str) and ttl.isdecimal() else ttl
    # Decisions and lessons do not expire by age here, whatever lifetime OMEGA gave them.
    lapses = kind in ("summary", "checkpoint", "task_completion") and isinstance(ttl, int | float)
    if lapses and 0 < ttl < _LONGEST_TTL and (created := parse_record(record, where).created_at):
        record["expires_at"] = clock.stamp(min(clock.seconds(created), _LONGEST_TTL) + ttl)
    return record


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
