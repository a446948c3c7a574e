"""Each format becomes the same passages, and a bad file is refused with its cause."""

import io
import sys
import zipfile

import docx
import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omni_memory.pipeline.documents import readers
from omni_memory.pipeline.documents.passages import MAX_PASSAGE, passages
from omni_memory.pipeline.documents.readers import Block, Unreadable, read_document
from support.documents import pdf

MARKDOWN = """\
---
title: Runbook
---
# Runbook

## Backups

Backups run **nightly**, see [the plan](plan.md).
<!-- a draft -->

## Ports

| Service | Port |
|---|---|
| api | 8080 |
"""
HTML = """<html><head><title>x</title><style>p {}</style></head><body><nav>Home</nav>
<h1>Runbook</h1><h2>Backups<a class="headerlink">¶</a></h2><script>alert(1)</script>
<div>Backups run <b>nightly</b>,
 see <a href="#">the plan</a>.<!-- a draft --></div><h2>Ports</h2>
<table><tr><th>Service</th><th>Port</th></tr><tr><td>api</td><td>8080</td></tr></table>"""
TEXT = """Runbook\n=======\n\nBackups\n-------\nBackups run nightly, see the plan.\n
Ports\n-----\n\nService: api; Port: 8080\n"""
EXPECTED = [
    ("Backups: Backups run nightly, see the plan.", "Runbook > Backups"),
    ("Ports: Service: api; Port: 8080", "Runbook > Ports"),
]


def word():
    document, out = docx.Document(), io.BytesIO()
    document.add_heading("Runbook", 1)
    document.add_heading("Backups", 2)
    document.add_paragraph("Backups run nightly, see the plan.")
    document.add_heading("Ports", 2)
    cells = (cell for row in document.add_table(2, 2).rows for cell in row.cells)
    for cell, text in zip(cells, ("Service", "Port", "api", "8080"), strict=True):
        cell.text = text
    document.save(out)
    return out.getvalue()


WORD = word()
PDF = pdf("Backups run nightly.", "", "The api listens on 8080.")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")

    def read_as(name, content):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(passages(read_document(str(folder / name))))

    return read_as


SAVED = {
    "a.md": MARKDOWN,
    "A.MD": "\ufeff" + MARKDOWN.replace("\n", "\r\n"),
    "a.html": HTML,
    "a.txt": TEXT,
    "NOTES": "\ufeff\r\n\r\n" + TEXT.replace("\n", "\r\n"),
    "a.docx": WORD,
}


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_the_same_passages(read, name):
    assert read(name, SAVED[name]) == EXPECTED


def test_a_pdf_s_passages_name_their_page(read):
    found = [("Backups run nightly.", "page 1"), ("The api listens on 8080.", "page 3")]
    assert read("a.pdf", PDF) == found


def test_a_word_split_at_a_line_s_end_is_whole_again(read):
    [passage] = read("a.pdf", pdf("A read-only rep-\nlica stays read-\nonly."))
    assert passage.text == "A read-only replica stays read-only."


def test_html_is_read_in_the_encoding_that_it_declares(read):
    page = '<meta charset="windows-1251"><p>Сборка идёт ночью.</p>'.encode("cp1251")
    assert read("a.htm", page) == [("Сборка идёт ночью.", None)]


def locked_pdf():
    writer, out = pypdf.PdfWriter(clone_from=io.BytesIO(PDF)), io.BytesIO()
    writer.encrypt("open", algorithm="AES-128")
    writer.write(out)
    return out.getvalue()


def bomb():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(readers.MAX_MARKUP_BYTES + 1))
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.txt", lambda: "café".encode("latin-1"), "not UTF-8 at byte 3"),
        ("a.md", lambda: "plan".encode("utf-16-le"), "UTF-16"),
        ("a.pdf", lambda: b"hello", "not a PDF"),
        ("a.pdf", locked_pdf, "password"),
        ("a.docx", lambda: b"hello", "not a DOCX"),
        ("a.docx", bomb, "more than"),
        ("a.txt", lambda: b"a" * (readers.MAX_CHARACTERS + 1), "more than"),
        ("a.xlsx", lambda: b"", r"not one of \.md"),
    ],
)
def test_a_refusal_names_the_cause(read, name, make, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, make())


def test_a_missing_reader_names_the_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)
    with pytest.raises(Unreadable, match=r"omni-memory\[documents\]"):
        read("a.pdf", PDF)


def test_a_key_is_hidden_before_the_text_is_cut(read):
    key = "\n".join(
        ["-----BEGIN PRIVATE KEY-----", *["FAKE" * 16] * 30, "-----END PRIVATE KEY-----"]
    )
    assert read("a.md", f"Use this:\n\n```\n{key}\n```\n") == [("Use this:\n[redacted]", None)]


@settings(max_examples=60)
@given(st.lists(st.lists(st.text("abé字.", min_size=1, max_size=40), min_size=1, max_size=99)))
def test_passages_are_short_and_lose_no_letter(paragraphs):
    texts = [" ".join(words) for words in paragraphs]
    found = [passage.text for passage in passages(map(Block, texts))]
    assert all(len(text) <= MAX_PASSAGE for text in found)
    assert [*filter(str.isalpha, "".join(found))] == [*filter(str.isalpha, "".join(texts))]


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.txt", "a.pdf", "a.docx"])
@settings(max_examples=60)
@given(at=st.floats(0, 1), cut=st.integers(0, 30), noise=st.binary(max_size=12))
def test_a_damaged_file_is_read_or_refused(read, name, at, cut, noise):
    content = (SAVED | {"a.pdf": PDF})[name]
    content = content if isinstance(content, bytes) else content.encode()
    start = int(at * len(content))
    try:
        found = read(name, content[:start] + noise + content[start + cut :])
    except Unreadable as error:
        assert "\n" not in str(error)
    else:
        assert all(passage.text.encode().strip() for passage in found)


def test_html_may_leave_out_its_end_tags(read):
    page = "<head><title>T</title><body><h2><div>Ports</div></h2><table><tr><th>api<tr><td>8080"
    assert read("a.html", page) == [("Ports: api: 8080", "Ports")]


def test_markdown_keeps_addresses_and_placeholders(read):
    text = "Post <b>a</b> List<String> to [the hook](https://example.invalid/h).<br/>"
    kept = "Post a List<String> to the hook (https://example.invalid/h)."
    assert read("a.md", text) == [(kept, None)]


def test_asciidoc_has_headings(read):
    assert read("a.adoc", "= Ops\n\n== Limits\nIt is 5.") == [("Limits: It is 5.", "Ops > Limits")]
