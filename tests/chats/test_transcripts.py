"""Reading each client's transcript: whole, in pieces, damaged and huge."""

import json
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from omni_memory.pipeline.transcripts import dialects, reading
from omni_memory.pipeline.transcripts.events import Chat
from omni_memory.workspace.errors import OmniError
from support import transcripts
from support.repo import Repo
from support.transcripts import WRITERS, append, claude, claude_records, kept, talk

STEPS = [
    *talk("Totals are a cent off.", "I'll round half-up in `invoice_total`."),
    ("user", "No, use half-even rounding, because the ledger does."),
    ("run", "pytest -q", "ModuleNotFoundError: No module named 'ledger'", 1),
    ("edit", "tax.py"),
    ("run", "pytest -q", "3 passed", 0),
    ("assistant", "Done."),
]


def events(path):
    [chat] = reading.open_chats(str(path))
    return [(event.role, event.text) for event in reading.read(chat)]


def test_past_chats_of_five_clients_are_found_and_other_projects_left(repo, home, tmp_path):
    repo.commit("Start", {"tax.py": "def invoice_total(lines):\n    return sum(lines)\n"})
    other = Repo.create(tmp_path / "repo-two")
    for write in WRITERS:
        write(home, repo.path, STEPS, session=write.__name__)
        write(home, other.path, talk("Never use floats for weights."), session="elsewhere")
    report = repo.project.capture_past()

    assert report.details["chats"] == 5
    everyone = {write.__name__ for write in WRITERS}
    [decision] = kept(repo.project, "decision")
    assert "half-even" in decision.text and "ledger" in decision.text
    assert {source["ref"] for source in decision.sources} == everyone
    assert [(a["path"], a["symbol"]) for a in decision.anchors] == [("tax.py", "invoice_total")]
    [fix] = kept(repo.project, "error_pattern")
    assert {source["ref"] for source in fix.sources} == everyone - {"cursor"}  # it keeps no output
    assert len(kept(repo.project)) == 2
    assert len(kept(repo.project, "summary")) == 5
    assert repo.project.capture_past().details["messages"] == 0


@pytest.mark.parametrize("write", WRITERS)
def test_only_what_was_really_said_is_read(write, home, tmp_path):
    said = [
        event for event in events(write(home, tmp_path, STEPS)) if event[0] in ("user", "assistant")
    ]
    assert said == [step for step in STEPS if step[0] in ("user", "assistant")]


def test_claude_codes_own_messages_and_a_subagents_brief_are_not_the_user(tmp_path):
    def user(text, **flags):
        return {"type": "user", "message": {"content": text}} | flags

    records = [
        user("Never a.", isMeta=True),
        user("Never b.", isCompactSummary=True),
        user("Never c.", isSidechain=True),
        user("<command-name>/compact</command-name>"),
        user([{"type": "text", "text": "Hi<system-reminder>Never d.</system-reminder>"}]),
        user(f"{transcripts.INJECTED}\nBye"),
    ]
    assert events(append(tmp_path / "t.jsonl", records)) == [("user", "Hi"), ("user", "Bye")]


def tool_reply(text, **fields):
    block = {"type": "tool_result", "tool_use_id": "t", "content": text, "is_error": not fields}
    return {"type": "user", "message": {"content": [block]}, "toolUseResult": fields}


def test_what_a_user_says_outside_the_prompt_box_is_kept_once(repo, tmp_path):
    def queued(text, sender):
        prompt = {"type": "queued_command", "prompt": text, "origin": {"kind": sender}}
        return {"type": "attachment", "attachment": prompt}

    repo.commit("Start", {"a.py": ""})
    refusal = (
        "The user doesn't want to proceed with this tool use. The tool use was rejected. "
        "To tell you how to proceed, the user said:\n"
        "New task. Store avatars as WebP, because egress is billed."
    )
    records = [
        {"type": "user", "message": {"content": "Add a job queue."}},
        tool_reply(
            "ok", questions=[{}], answers={"Which broker should the queue use?": "RabbitMQ"}
        ),
        queued("Never log job payloads.", "human"),
        queued("Never trust a peer's payloads.", "peer"),
        tool_reply(refusal),
        {"type": "assistant", "message": {"content": "Done."}},
    ]
    for record in records:
        repo.project.capture_transcript(append(tmp_path / "t.jsonl", [record]))
    text = " ".join(memory.text for memory in kept(repo.project))
    assert [text.count(word) for word in ("RabbitMQ", "Never log", "WebP", "peer")] == [1, 1, 1, 0]


def test_a_gemini_rewind_drops_what_followed(home, tmp_path):
    path = transcripts.gemini(home, tmp_path, talk("One", "Two", "Never mind me", "Four"))
    append(path, [{"$rewindTo": "m2"}])
    assert events(path) == talk("One", "Two")


def test_single_documents_are_read_too(tmp_path):
    export = {
        "info": {"id": "ses_1"},
        "messages": list(transcripts.opencode_messages(talk("A", "B"))),
    }
    older = {"sessionId": "s", "projectHash": "0", "messages": [{"type": "user", "content": "A"}]}
    (tmp_path / "export.json").write_text(json.dumps(export, indent=1), encoding="utf-8-sig")
    (tmp_path / "older.json").write_text(json.dumps(older))
    assert events(tmp_path / "export.json") == talk("A", "B")
    assert events(tmp_path / "older.json") == talk("A")


def test_a_bom_crlf_blank_lines_and_no_last_newline_change_nothing(home, tmp_path):
    clean = claude(home, tmp_path, STEPS)
    saved = tmp_path / "saved.JSONL"
    saved.write_bytes(b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert events(saved) == events(clean)


def test_capturing_a_growing_file_in_torn_pieces_equals_capturing_it_whole(repo, home, tmp_path):
    steps = [
        *STEPS,
        *talk("Actually, round half-down in `invoice_total`: the ledger changed.", "Changed."),
        *talk(
            "Add a sitemap generator.", "Added.", "Never list draft pages in the sitemap.", "OK."
        ),
    ]
    whole = Repo.create(tmp_path / "whole")
    content = claude(home, tmp_path, steps).read_bytes()
    path, messages = tmp_path / "live.jsonl", 0
    for end in [*range(700, len(content), len(content) // 5), len(content)]:
        path.write_bytes(content[:end])
        report = repo.project.capture_transcript(path)
        messages += report.details["messages"]
        assert report.details["skipped"] == {}
    assert messages == whole.project.capture_transcript(path).details["messages"] == 10
    pieces, once = ({(m.id, m.text) for m in kept(r.project)} for r in (repo, whole))
    assert pieces == once
    assert "half-down" in str(once) and "half-even" not in str(once)


def test_an_opencode_session_resumes(repo, home):
    path = transcripts.opencode(home, repo.path, talk("Hello.", "Hi."))
    assert repo.project.capture_transcript(path).details["messages"] == 2
    transcripts.opencode(home, repo.path, talk("Never commit directly to stable."))
    assert repo.project.capture_transcript(path).details["messages"] == 1
    assert [memory.text for memory in kept(repo.project)] == ["Never commit directly to stable."]


def test_a_file_that_was_replaced_is_read_from_its_start(repo, home):
    path = claude(home, repo.path, talk("Hello there.", "Hi."))
    repo.project.capture_transcript(path)
    path.unlink()
    claude(home, repo.path, talk("Never commit directly to stable.", "I will not.", "Thanks."))
    assert repo.project.capture_transcript(path).details["messages"] == 3
    assert len(kept(repo.project)) == 1


def test_a_huge_transcript_is_streamed_and_its_skips_counted(repo, tmp_path):
    path = tmp_path / "huge.jsonl"
    output = "collected item, all is well\n"
    steps = [("user", "Go."), ("run", "make", output * 300_000, 0)]
    steps += [("run", "make", output * 7000, 0)] * 260
    append(path, claude_records(steps, repo.path, "huge"))
    with path.open("a") as file:
        file.write("{torn\n")
    append(
        path, list(claude_records(talk("We decided to shard by tenant id."), repo.path, "huge"))[:1]
    )
    assert path.stat().st_size > 60e6

    tracemalloc.start()
    assert len(events(path)) == 523
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    report = repo.project.capture_transcript(path)
    assert report.details["skipped"] == {"too large": 1, "not JSON": 1}
    assert [memory.text for memory in kept(repo.project)] == ["We decided to shard by tenant id."]


def test_what_is_no_transcript_is_refused_by_name(repo, tmp_path, monkeypatch):
    (tmp_path / "notes.jsonl").write_text('{"storage_path": "x"}\n')
    (tmp_path / "other.db").write_bytes(reading.opencode.MAGIC + bytes(200))
    (tmp_path / "big.json").write_text("{}" + " " * 200)
    (tmp_path / "empty").mkdir()
    monkeypatch.setattr(reading, "MAX_DOCUMENT", 100)
    for name in ("notes.jsonl", "other.db", "big.json", "empty", "absent.jsonl"):
        with pytest.raises(OmniError, match=name):
            repo.project.capture_transcript(tmp_path / name)


KEYS = "type role message content text payload id name input output arguments command cmd call_id"
KEYS += " toolCalls args result functionResponse response status info parts state time created"
KEYS += " timestamp sessionId cwd git branch $rewindTo metadata exit file_path messages projectHash"
WORDS = "user assistant gemini response_item session_meta message tool_use tool_result text tool"
WORDS += " function_call function_call_output custom_tool_call completed Edit 0001-01-01 \ud800"
JSON = st.recursive(
    st.sampled_from(WORDS.split()) | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=6)
    ),
    max_leaves=12,
)


def mutated(record, draw):
    """Replace some parts of a real record with arbitrary JSON."""
    if draw(st.integers(0, 7)) == 7:
        return draw(JSON)
    if isinstance(record, dict):
        return {key: mutated(value, draw) for key, value in record.items()}
    return [mutated(item, draw) for item in record] if isinstance(record, list) else record


@pytest.mark.parametrize("write", WRITERS)
def test_no_damaged_record_stops_a_reader(write, home, tmp_path):
    path = write(home, tmp_path, STEPS)
    [chat] = reading.open_chats(str(path))
    is_database = write is transcripts.opencode
    lines = [] if is_database else path.read_text().splitlines()
    records = [json.loads(line) for line in lines] or list(transcripts.opencode_messages(STEPS))

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(records), st.data())
    def check(record, data):
        damaged = {key: mutated(value, data.draw) for key, value in record.items()}
        for event in dialects.events(damaged, Chat("", chat.client)):
            assert event.text.encode().decode() == event.text
            assert all(isinstance(path, str) for path in event.files)

    check()
