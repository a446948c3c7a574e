"""Each language's fixture gives exactly the rows in the text file beside it."""

from pathlib import Path

import pytest

from omni_memory.pipeline.languages.rules import grammars
from support.graph import listing
from support.repo import Repo

FIXTURES = Path(__file__).parents[1] / "fixtures" / "languages"
LANGUAGES = sorted({rules.language for rules in grammars().values()})


def mapped(language, folder, convert=bytes):
    repo = Repo.create(folder)
    for path in (FIXTURES / language).rglob("*.*"):
        repo.write({path.relative_to(FIXTURES / language): convert(path.read_bytes())})
    return listing(repo)


def test_there_are_fourteen():
    assert len(LANGUAGES) == 14


@pytest.mark.parametrize("language", LANGUAGES)
def test_exact_rows(language, tmp_path):
    assert mapped(language, tmp_path / "repo") == (FIXTURES / f"{language}.txt").read_text()


@pytest.mark.parametrize(
    ("language", "line_end"), [("python", b"\r\n"), ("go", b"\r"), ("typescript", b"\r\n")]
)
def test_a_byte_order_mark_and_other_line_ends_change_nothing(language, line_end, tmp_path):
    def convert(content):
        return b"\xef\xbb\xbf" + content.replace(b"\n", line_end)

    expected = (FIXTURES / f"{language}.txt").read_text()
    assert mapped(language, tmp_path / "repo", convert) == expected
