"""Reading each kind of document into headings and paragraphs."""

import io
import logging
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, NamedTuple

from omni_memory.workspace.errors import OmniError

MAX_BYTES = 100_000_000
MAX_CHARACTERS = 10_000_000
MAX_PAGES = 5000
#: The XML in a DOCX, and an HTML page, are held as trees many times their size.
MAX_MARKUP_BYTES = 50_000_000

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n[\w-]+ ?[:=].*?\n\1\n", re.DOTALL)
_UNDERLINED = re.compile(r"(?:[=~^#*-]{3,}\n)?(\S[^\n]*)\n([=~^#*-])\2{2,}(?:\n|\Z)")
_ASCIIDOC_HEADING = re.compile(r"(={1,6}) ([^\n=]+)(?:\n|\Z)")
_HEADING_TAG = re.compile(r"h\d")
#: Anything else in angle brackets is text, as in `List<String>` or `<your name>`.
_INLINE_MARKUP = re.compile(
    r"(?i)<(?:!--|/|[^<>]*[=/]|(?:[abiups]|br|code|del|em|ins|kbd|mark|small|span|strong|su[bp])>)"
)
_UNSEEN_TAGS = ("script", "style", "head", "nav", "footer", "template", "noscript", "svg", "button")
_BLOCK_TAGS = {
    *("p", "div", "li", "tr", "dt", "dd", "pre", "blockquote", "section", "article", "main"),
    *("aside", "header", "figcaption", "caption", "summary", "details", "ul", "ol", "table"),
    *("h1", "h2", "h3", "h4", "h5", "h6"),
}


class Block(NamedTuple):
    """A paragraph or, with a `level`, a heading."""

    text: str
    level: int = 0
    page: int | None = None


class Unreadable(OmniError):
    """Says why a document cannot be read, in words that follow its name."""


def is_document(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in _READERS


def read_document(path: str) -> list[Block]:
    """Read a file by its extension; one that has none is text."""
    extension = os.path.splitext(path)[1].lower()
    if extension and extension not in _READERS:
        raise Unreadable(f"is not one of {', '.join(_READERS)}")
    if os.path.getsize(path) > MAX_BYTES:
        raise Unreadable(f"is larger than {MAX_BYTES // 10**6} MB; split it")
    with open(path, "rb") as file:
        content = file.read()
    blocks, size = [], 0
    try:
        for block in _READERS.get(extension, _plain)(content):
            size += len(block.text)
            _limit(size, MAX_CHARACTERS, "characters")
            if text := block.text.encode(errors="replace").decode().replace("\0", "").strip():
                blocks.append(block._replace(text=text))
    except ModuleNotFoundError as error:
        if error.name not in ("bs4", "docx", "lxml", "pypdf"):
            raise
        raise Unreadable("needs an extra: pip install 'omni-memory[documents]'") from None
    return blocks


def _limit(count: int, most: int, unit: str) -> None:
    if count > most:
        raise Unreadable(f"has more than {most:,} {unit}; split it")


def _decoded(content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Unreadable(f"is not UTF-8 at byte {error.start:,}; save it as UTF-8") from None
    if "\0" in text:
        raise Unreadable("is binary or UTF-16; save it as UTF-8 text")
    _limit(len(text), MAX_CHARACTERS, "characters")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _plain(content: bytes) -> Iterator[Block]:
    """Headings are underlined, as in reStructuredText, and rank by their first appearance."""
    marks: list[str] = []
    for paragraph in re.split(r"\n[ \t\f]*\n\s*", _decoded(content).strip()):
        if heading := _UNDERLINED.match(paragraph):
            marks += [heading[2]] * (heading[2] not in marks)
            yield Block(heading[1], marks.index(heading[2]) + 1)
        elif heading := _ASCIIDOC_HEADING.match(paragraph):
            yield Block(heading[2], len(heading[1]))
        yield Block(paragraph[heading.end() :] if heading else paragraph)


def _markdown(content: bytes) -> Iterator[Block]:
    from markdown_it import MarkdownIt

    text = _FRONT_MATTER.sub("", _decoded(content))
    level, bullet = 0, ""
    header: list[str] = []
    row: list[str] | None = None
    for token in MarkdownIt("commonmark").enable("table").parse(text):
        if token.type == "heading_open":
            level = int(token.tag[1])
        elif token.type == "list_item_open":
            bullet = f"{token.info}{token.markup} " if token.info else "- "
        elif token.type == "tr_open":
            row = []
        elif token.type == "inline" and row is not None:
            row.append(_inline(token))
        elif token.type == "inline":
            yield Block(bullet + _inline(token), level)
            level, bullet = 0, ""
        elif token.type == "tr_close":
            yield Block(_row(header, row or []) if header else "")
            header, row = header or row or [], None
        elif token.type == "table_close":
            header = []
        elif token.type in ("fence", "code_block"):
            yield Block(token.content)
        elif token.type == "list_item_close":
            bullet = ""
        elif token.type == "html_block":
            yield Block(re.sub(r"(?s)<!--.*?(?:-->|\Z)|<[^<>]*>", "", token.content))


def _inline(token: Any) -> str:
    """A link to the web keeps its address, which is often the very thing to remember."""
    forms = {"text": "{}", "code_inline": "`{}`", "softbreak": " ", "hardbreak": " "}
    words: list[str] = []
    address, start = "", 0
    for part in token.children or ():
        if part.type == "link_open":
            address, start = part.attrs["href"], len(words)
        elif part.type == "link_close" and "://" in address:
            label = "".join(words[start:])
            words += [f" ({address})"] if label and "://" not in label else []
        elif part.type == "html_inline" and not _INLINE_MARKUP.match(part.content):
            words.append(part.content)
        else:
            words.append(forms.get(part.type, "").format(part.content))
    return "".join(words)


def _row(header: list[str], cells: list[str]) -> str:
    """Name each cell by its column, so that a row reads on its own."""
    names = header if len(header) == len(cells) else [""] * len(cells)
    pairs = zip(names, cells, strict=True)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell)


def _html(content: bytes) -> Iterator[Block]:
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    import_module("lxml")  # or Beautiful Soup would report its absence in words of its own
    _limit(len(content), MAX_MARKUP_BYTES, "bytes of markup")
    try:
        page = BeautifulSoup(io.BytesIO(content), "lxml")  # which infers omitted end tags
    except ParserRejectedMarkup:
        raise Unreadable("is not HTML that can be read") from None
    for unseen in [*page(_UNSEEN_TAGS), *page(hidden=True), *page(class_="headerlink")]:
        unseen.extract()
    for table in page("table"):
        _name_cells(table)
    yield from _elements(page.find("main") or page)


def _name_cells(table: Any) -> None:
    """Rewrite the rows of a table that has a header, and holds no other table, as text."""
    header = table.find("tr")
    if header is None or header.find("td") or table.find("table"):
        return
    names = [cell.get_text().strip() for cell in header.extract()("th")]
    for row in table("tr"):
        row.string = _row(names, [cell.get_text().strip() for cell in row(("th", "td"))])


def _elements(root: Any) -> Iterator[Block]:
    """Walk without recursion, and end a block wherever a block element opens or closes."""
    from bs4.element import NavigableString, Tag

    words: list[str] = []
    waiting: list[tuple[Any, str]] = [(None, ""), (root, "")]
    within = ""
    while waiting:
        node, block = waiting.pop()
        name = node.name if isinstance(node, Tag) else None
        if node is None or name in _BLOCK_TAGS:
            text = "".join(words) if within == "pre" else " ".join("".join(words).split())
            yield Block(text.strip("; "), int(within[1]) if _HEADING_TAG.fullmatch(within) else 0)
            words = []
        if name in _BLOCK_TAGS:
            waiting.append((None, block))
            block = block if _HEADING_TAG.fullmatch(block) else name or ""
        if name:
            words += {"br": ["\n"], "td": ["; "], "th": ["; "]}.get(name, [])
            waiting += [(child, block) for child in reversed(node.contents)]
        elif type(node) is NavigableString:
            words.append(str(node))
            within = block


def _pdf(content: bytes) -> Iterator[Block]:
    from pypdf import PdfReader
    from pypdf.errors import DependencyError, FileNotDecryptedError, PyPdfError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it reports each fault that it mends
    # pypdf lets the errors of its own code through when a file's objects are malformed.
    malformed = (ValueError, LookupError, TypeError, AttributeError, AssertionError, RuntimeError)
    try:
        pages = PdfReader(io.BytesIO(content)).pages
        _limit(len(pages), MAX_PAGES, "pages")
        for number, page in enumerate(pages, 1):
            for paragraph in re.split(r"\n\s*\n", _rejoined(page.extract_text())):
                yield Block(" ".join(paragraph.split()), page=number)
    except FileNotDecryptedError:
        raise Unreadable("has a password; save a copy without one") from None
    except (PyPdfError, DependencyError, ArithmeticError, zlib.error, *malformed) as error:
        raise Unreadable(f"is not a PDF that can be read ({type(error).__name__})") from None


def _rejoined(text: str) -> str:
    """Mend words that a line's end has split, unless the page hyphenates them elsewhere too."""

    def mend(split: re.Match[str]) -> str:
        compound = f"{split[1]}-{split[2]}"
        return compound if compound in text or not split[2].islower() else split[1] + split[2]

    return re.sub(r"\b(\w{1,40})-\n(\w{1,40})", mend, text)


def _docx(content: bytes) -> Iterator[Block]:
    from docx import Document
    from docx.opc.exceptions import OpcError
    from docx.table import Table

    malformed = (ValueError, LookupError, SyntaxError, AttributeError, EOFError, RuntimeError)
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        markup = sum(part.file_size for part in parts if part.filename.endswith(".xml"))
        _limit(markup, MAX_MARKUP_BYTES, "bytes of markup")
        _limit(sum(part.file_size for part in parts), 5 * MAX_BYTES, "bytes once unpacked")
        document = Document(io.BytesIO(content))
        levels = {style.style_id: _level(style.name or "") for style in document.styles}
        for item in document.iter_inner_content():
            if isinstance(item, Table):
                rows = [[cell.text.strip() for cell in row.cells] for row in item.rows]
                header = rows.pop(0) if len(rows) > 1 else []
                yield from (Block(_row(header, row)) for row in rows)
            else:
                yield Block(item.text, levels.get(item._p.style or "", 0))
    except (zipfile.BadZipFile, zlib.error, OpcError, *malformed) as error:
        raise Unreadable(f"is not a DOCX that can be read ({type(error).__name__})") from None


def _level(style: str) -> int:
    heading = re.fullmatch(r"(?i)heading (\d)|title", style)
    return int(heading[1] or 0) + 1 if heading else 0


_READERS: dict[str, Callable[[bytes], Iterator[Block]]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), _markdown),
    **dict.fromkeys((".txt", ".text", ".rst", ".adoc"), _plain),
    **dict.fromkeys((".html", ".htm"), _html),
    ".pdf": _pdf,
    ".docx": _docx,
}
