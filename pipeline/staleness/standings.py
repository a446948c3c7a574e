"""Judging anchors: each gets a row that says how it stands, why, and when to look again."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from hashlib import blake2b
from typing import Any

from omni_memory.pipeline.stage import Context
from omni_memory.pipeline.staleness import callers
from omni_memory.pipeline.staleness.blame import Blame
from omni_memory.pipeline.staleness.codemap import CodeMap
from omni_memory.pipeline.staleness.excerpts import short_diff
from omni_memory.pipeline.staleness.locate import locate, marks
from omni_memory.pipeline.staleness.past import Past
from omni_memory.pipeline.staleness.pinned import Pinned
from omni_memory.workspace import clock

Row = dict[str, Any]
#: Anchors are judged this many at a time, so that the text of only so many is held.
_BATCH = 5000


def judge(ctx: Context, rows: Sequence[Row]) -> list[Row]:
    """Take rows of `standings`, with only `key`, `anchor` and `exact` if new, and renew them."""
    ordered = sorted(rows, key=lambda row: (row["anchor"]["path"], row["key"]))
    judged: list[Row] = []
    with ExitStack() as stack:
        past = Past(ctx.checkout.root, stack)
        code, blame = CodeMap(ctx, past), Blame(past, ctx.state.commit)
        explain = partial(_explain, code=code, blame=blame, dirty=set(ctx.state.dirty))
        for start in range(0, len(ordered), _BATCH):
            batch = ordered[start : start + _BATCH]
            pins = [
                Pinned(ctx.checkout, past, row["anchor"], row["exact"], row if row["basis"] else {})
                for row in batch
            ]
            locate(pins, code, blame.history)
            around = callers.inspect(pins, code, blame.history)
            for row, pin in zip(batch, pins, strict=True):
                caller = callers.first_changed(around.get(pin, ()))
                standing = _standing(pin, caller) | explain(caller or pin, pin.earlier)
                judged.append(row | standing | {"watch": _watch(pin, around.get(pin, ()))})
                ctx.progress(len(judged), len(ordered))
    return judged


def _standing(pin: Pinned, caller: Pinned | None) -> Row:
    return {
        "home": pin.home,
        "path": pin.now.path if pin.now else pin.home or pin.path,
        "symbol": pin.now.symbol if pin.now else pin.symbol,
        "reason": "caller_changed" if caller else pin.reason,
        "unverified": pin.unverified,
    }


def _explain(pin: Pinned, earlier: Row, *, code: CodeMap, blame: Blame, dirty: set[str]) -> Row:
    """Find the commit and the diff, unless the last check found them for this very code."""
    if not pin.reason:
        return {"basis": "intact", "change": None, "changed_at": None}
    now = code.text(pin.now) if pin.now else b""
    paths = list(dict.fromkeys(filter(None, (pin.now and pin.now.path, pin.home, pin.path))))
    basis = blake2b(repr((pin.reason, pin.symbol, paths)).encode() + now, digest_size=8).hexdigest()
    if earlier.get("basis") == basis and earlier["change"]["commit"]:
        return {name: earlier[name] for name in ("basis", "change", "changed_at")}
    commit = blame.culprit(pin, paths, now)
    change = {
        "path": paths[0],
        "symbol": pin.symbol,
        "commit": commit.id if commit else None,
        "diff": None if pin.text is None else short_diff(pin.text, now),
        "uncommitted": commit is None and not dirty.isdisjoint(paths),
    }
    return {
        "basis": basis,
        "change": change,
        "changed_at": clock.stamp(commit.time) if commit else None,
    }


def _watch(pin: Pinned, moved_callers: Sequence[Pinned]) -> list[str]:
    """List the paths, callees and marks of lost code whose change could alter the standing."""
    keys = {caller["path"] for caller in pin.anchor.get("callers") or ()}
    for one in (pin, *moved_callers):
        keys.update(filter(None, (one.path, one.home, one.now and one.now.path)))
        if not one.now or (one.now.path, one.now.symbol) != (one.home, one.symbol):
            keys.update(marks(one), one.rivals)
    if pin.now and pin.now.line and pin.commit and not pin.reason:
        keys.add(f"{pin.now.path}::{pin.now.symbol}")
    return sorted(keys)
