"""Transcripts in the five clients' formats, written from one list of steps.

A step is `("user", text)`, `("assistant", text)`, `("run", command, output, exit code)` or
`("edit", path)`.
"""

import json
import sqlite3
import time
from contextlib import closing

from omni_memory.workspace import clock

INJECTED = "<omni-memory>\n[k3f9a2c1aa] constraint: Never use tabs in YAML.\n</omni-memory>"


def talk(*texts):
    """Make steps of turns that start with the user's and alternate."""
    return [(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]


def append(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def claude_records(steps, cwd, session, branch="main", days_ago=0):
    at = clock.stamp(time.time() - days_ago * clock.DAY)
    common = {"sessionId": session, "cwd": str(cwd), "gitBranch": branch, "timestamp": at}

    def record(role, content):
        return {"type": role, "message": {"role": role, "content": content}} | common

    for n, (kind, *what) in enumerate(steps):
        if kind == "user":
            yield record("user", what[0])
            hook = {"type": "hook_additional_context", "content": [INJECTED]}
            yield {"type": "attachment", "attachment": hook}
            yield {
                "type": "api-request-blob",
                "message": {"role": "user", "content": "Never blob."},
            }
        elif kind == "assistant":
            yield record("assistant", [{"type": "text", "text": what[0]}])
        else:
            edit = ("Edit", {"file_path": str(cwd / what[0])}) if kind == "edit" else None
            name, given = edit or ("Bash", {"command": what[0]})
            call = {"type": "tool_use", "id": f"t{n}", "name": name, "input": given}
            output, code = ("ok", 0) if edit else what[1:]
            result = {"tool_use_id": f"t{n}", "content": output, "is_error": bool(code)}
            yield record("assistant", [call])
            yield record("user", [{"type": "tool_result"} | result])


def claude(home, cwd, steps, session="chat-1", **options):
    slug = "".join(char if char.isalnum() else "-" for char in str(cwd))
    path = home / ".claude/projects" / slug / f"{session}.jsonl"
    return append(path, claude_records(steps, cwd, session, **options))


def codex(home, cwd, steps, session="chat-1"):
    def message(role, text, kind):
        labels = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": [kind]}}
        return {"type": "message", "role": role, "content": [{"text": text}]} | labels

    items = [message("user", "Always obey AGENTS.md closely.", "agents_md")]
    for n, (kind, *what) in enumerate(steps):
        if kind in ("user", "assistant"):
            items += [message(kind, what[0], "user.text")]
            items += [message("developer", "Never trust hooks.", "hooks.additional_context")]
        elif kind == "edit":
            patch = f"*** Begin Patch\n*** Update File: {what[0]}\n*** End Patch"
            call = {"name": "apply_patch", "input": patch, "call_id": f"c{n}"}
            items += [{"type": "custom_tool_call"} | call]
        else:
            call = {"name": "exec_command", "arguments": json.dumps({"cmd": what[0]})}
            output = (
                f"Wall time: 0.1 seconds\nProcess exited with code {what[2]}\nOutput:\n{what[1]}"
            )
            items += [{"type": "function_call", "call_id": f"c{n}"} | call]
            items += [{"type": "function_call_output", "call_id": f"c{n}", "output": output}]
    meta = {"id": session, "cwd": str(cwd), "git": {"branch": "main"}}
    records = [{"type": "session_meta", "payload": meta}]
    records += [{"type": "response_item", "payload": item} for item in items]
    return append(home / f".codex/sessions/2027/01/02/rollout-{session}.jsonl", records)


def gemini(home, cwd, steps, session="chat-1"):
    records = [{"sessionId": session, "projectHash": "0", "kind": "main"}]
    for n, (kind, *what) in enumerate(steps):
        if kind == "user":
            context = {"text": "<hook_context>Never use tabs in YAML.</hook_context>"}
            records += [{"id": f"m{n}", "type": "user", "content": [{"text": what[0]}, context]}]
            continue
        draft = {"id": f"m{n}", "type": "gemini", "content": ""}
        if kind == "assistant":
            final = draft | {"content": what[0]}
        else:
            edit = ("replace", {"file_path": what[0]}, "ok") if kind == "edit" else None
            exit_code = "" if edit or not what[2] else f"\nExit Code: {what[2]}"
            shell = edit or ("run_shell_command", {"command": what[0]}, f"Output: {what[1]}")
            result = [{"functionResponse": {"response": {"output": shell[2] + exit_code}}}]
            call = {"id": f"c{n}", "name": shell[0], "args": shell[1], "status": "success"}
            final = draft | {"toolCalls": [call | {"result": result}]}
        records += [draft, {"$set": {"lastUpdated": "now"}}, final]
    path = append(home / f".gemini/tmp/{cwd.name}/chats/session-{session}.jsonl", records)
    listing = home / ".gemini/projects.json"
    known = json.loads(listing.read_text())["projects"] if listing.exists() else {}
    listing.write_text(json.dumps({"projects": known | {str(cwd): cwd.name}}))
    return path


def opencode_messages(steps):
    for n, (kind, *what) in enumerate(steps):
        if kind in ("user", "assistant"):
            ours = {"type": "text", "text": "Never use tabs in YAML.", "synthetic": True}
            parts = [{"type": "text", "text": what[0]}, ours]
        else:
            state = {"status": "completed", "input": {"filePath": what[0]}}
            if kind == "run":
                state |= {"input": {"command": what[0]}, "output": what[1]}
                state |= {"metadata": {"exit": what[2]}}
            tool = "edit" if kind == "edit" else "bash"
            parts = [{"type": "tool", "tool": tool, "callID": f"c{n}", "state": state}]
        role = "user" if kind == "user" else "assistant"
        yield {"info": {"role": role, "time": {"created": time.time() * 1000}}, "parts": parts}


def opencode(home, cwd, steps, session="chat-1"):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            "CREATE TABLE IF NOT EXISTS session(id PRIMARY KEY, parent_id, directory);"
            "CREATE TABLE IF NOT EXISTS message(id, session_id, data);"
            "CREATE TABLE IF NOT EXISTS part(id, message_id, session_id, data)"
        )
        db.execute("INSERT OR IGNORE INTO session VALUES (?, NULL, ?)", (session, str(cwd)))
        [(held,)] = db.execute("SELECT count(*) FROM message")
        for n, message in enumerate(opencode_messages(steps), held):
            id_ = f"msg_{n:06}"
            row = (id_, session, json.dumps(message["info"]))
            db.execute("INSERT INTO message VALUES (?, ?, ?)", row)
            for k, part in enumerate(message["parts"]):
                row = (f"prt_{n:06}{k}", id_, session, json.dumps(part))
                db.execute("INSERT INTO part VALUES (?, ?, ?, ?)", row)
    return path


def cursor(home, cwd, steps, session="chat-1"):
    records = []
    for kind, *what in steps:
        text = f"<rules>Never use tabs.</rules><user_query>\n{what[0]}\n</user_query>"
        block = {"type": "text", "text": text if kind == "user" else what[0]}
        if kind in ("run", "edit"):
            name, key = ("Shell", "command") if kind == "run" else ("StrReplace", "path")
            block = {"type": "tool_use", "name": name, "input": {key: what[0]}}
        role = "user" if kind == "user" else "assistant"
        records += [{"role": role, "message": {"content": [block]}}]
    slug = "".join(char if char.isalnum() else "-" for char in str(cwd)).strip("-")
    folder = home / ".cursor/projects" / slug / "agent-transcripts" / session
    return append(folder / f"{session}.jsonl", [*records, {"type": "turn_ended"}])


WRITERS = (claude, codex, gemini, opencode, cursor)


def kept(project, *kinds):
    """Return the active memories from chats and LLMs, without summaries unless asked for."""
    found = [m for m in project.list() if m.origin in ("chat", "llm")]
    return [m for m in found if (m.kind in kinds if kinds else m.kind != "summary")]
