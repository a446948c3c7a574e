"""Git's file set, keyed by blob, with uncommitted edits and the reason for each file left out."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import translate
from itertools import islice

from omni_memory.pipeline.contents import MAX_FILE_BYTES, blob_id, read_contents, read_file
from omni_memory.pipeline.stage import Context, Delta, Outputs, Stage
from omni_memory.schemas.tables.files import BLOBS, FILES
from omni_memory.workspace import git
from omni_memory.workspace.checkout import FOLDER

_VENDORED = re.compile(
    r"(^|/)(node_modules|bower_components|_?vendor(ed)?|third[_-]?party|site-packages"
    r"|\.yarn|\.?venv|Pods)/"
)
_GENERATED = re.compile(
    r"(^|/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$|^dist/"
    r"|(\.lock|\.min\.(js|css)|\.(js|css)\.map|_pb2(_grpc)?\.pyi?|\.pb\.(go|cc|h)|\.snap"
    r"|\.designer\.cs|\.g\.cs)$"
)
_GENERATED_HEADER = re.compile(
    rb"^\W{1,8}[^\n]{0,80}(@generated|<auto-?generated|generated\b[^\n]{0,200}\n?.{0,80}do not edit"
    rb"|do not edit.{0,80}generated)",
    re.IGNORECASE | re.MULTILINE,
)
_ATTRIBUTES = {"linguist-generated": "generated", "linguist-vendored": "vendored"}
_MINIFIED_LINE = 1000
_BATCH = 500


def scan(ctx: Context) -> Outputs:
    committed, dirty = _committed(ctx), set(ctx.state.dirty)
    reasons = _reasons_by_name(ctx, committed.keys() | dirty)
    blobs = {path: blob for path, blob in committed.items() if path not in dirty}
    known = dict(ctx.db.rows("SELECT blob, skipped FROM blobs"))
    seen: dict[str, str | None] = {}
    for path in dirty:
        if (content := read_file(ctx.checkout, path)) is not None:
            blobs[path] = blob_id(content, like=ctx.state.commit)
            seen[blobs[path]] = _reason_by_content(content)
    unseen = {b: p for p, b in blobs.items() if not (b in known or b in seen or p in reasons)}
    seen |= _inspect(ctx, unseen)
    verdicts = known | seen
    rows = [
        {
            "path": path,
            "blob": blob,
            "dirty": path in dirty,
            "skipped": reasons.get(path) or verdicts.get(blob, "absent"),
        }
        for path, blob in sorted(blobs.items())
    ]
    if skipped := Counter(row["skipped"] for row in rows if row["skipped"]):
        ctx.notes.append("skipped " + ", ".join(f"{n:,} {why}" for why, n in skipped.most_common()))
    new = BLOBS.of({"blob": blob, "skipped": seen[blob]} for blob in seen.keys() - known.keys())
    return {FILES: FILES.of(rows), BLOBS: Delta(new)}


def _committed(ctx: Context) -> dict[str, str]:
    """Return the blob of each regular file in HEAD: links and submodules are not ours to read."""
    if ctx.state.commit is None:
        return {}
    lines = git.fields(ctx.checkout.root, "ls-tree", "-r", "-z", ctx.state.commit)
    entries = (line.split("\t", 1) for line in lines if line.startswith("100"))
    return {path: info.split()[2] for info, path in entries if not path.startswith(FOLDER + "/")}


def _reasons_by_name(ctx: Context, paths: set[str]) -> dict[str, str]:
    globs = (glob.strip("/") for glob in ctx.settings["exclude"])
    forms = (form for glob in globs for form in (glob, f"{glob}/*", f"*/{glob}", f"*/{glob}/*"))
    excluded = re.compile("|".join(map(translate, forms)) or "(?!)")
    reasons = {path: "generated" for path in paths if _GENERATED.search(path)}
    reasons |= {path: "vendored" for path in paths if _VENDORED.search(path)}
    if any(path.endswith(".gitattributes") for path in paths):
        for path, attribute, value in _attributes(ctx, paths):
            if value in ("set", "true"):
                reasons[path] = _ATTRIBUTES[attribute]
            elif value in ("unset", "false") and reasons.get(path) == _ATTRIBUTES[attribute]:
                del reasons[path]
    return reasons | {path: "excluded" for path in paths if excluded.match(path)}


def _attributes(ctx: Context, paths: set[str]) -> Iterable[tuple[str, str, str]]:
    names = "\0".join(sorted(paths)).encode()
    found = git.fields(ctx.checkout.root, "check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=names)
    return zip(found[::3], found[1::3], found[2::3], strict=True)


def _inspect(ctx: Context, paths: Mapping[str, str]) -> dict[str, str | None]:
    """Judge blobs by their content, a batch at a time so that memory stays bounded."""
    sizes = git.blob_sizes(ctx.checkout.root, paths)
    verdicts: dict[str, str | None] = {
        blob: "oversized" for blob, size in sizes.items() if size > MAX_FILE_BYTES
    }
    waiting = ((blob, paths[blob]) for blob in sizes if sizes[blob] <= MAX_FILE_BYTES)
    while batch := dict(islice(waiting, _BATCH)):
        contents = read_contents(ctx.checkout, batch)
        verdicts |= {blob: _reason_by_content(content) for blob, content in contents.items()}
        ctx.progress(len(verdicts), len(paths))
    return verdicts


def _reason_by_content(content: bytes) -> str | None:
    if len(content) > MAX_FILE_BYTES:
        return "oversized"
    if b"\0" in content[:8000]:  # git's own test
        return "binary"
    minified = len(content) > _MINIFIED_LINE * (content.count(b"\n") + 5)
    return "generated" if minified or _GENERATED_HEADER.search(content, 0, 600) else None


STAGE = Stage(
    "scan",
    "List git's files with uncommitted edits, and say which are not read.",
    "1",
    scan,
    outputs=(FILES, BLOBS),
    watches=("tree", "exclude"),
)
