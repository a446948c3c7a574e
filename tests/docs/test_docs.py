"""The docs and the help say what the code does."""

import re
import shlex
import subprocess
from pathlib import Path

import click
import pytest

from omni_memory.cli.main import cli, sections
from support import references
from support.repo import COMMAND

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
COMMANDS = [
    pair
    for members in sections().values()
    for member in members
    for pair in references.walk(member, click.Context(cli, info_name="omni-memory"))
]


def parse(line):
    """Check a command line's names and options against the real ones, and run nothing."""
    words = shlex.split(re.sub(r"\s(\||&&|>>?|<<?|#)\s.*", "", line))[1:]
    command = cli
    while words:
        context = click.Context(command)
        words = command.make_parser(context).parse_args(words)[1]
        if not isinstance(command, click.Group) or not words:
            return
        command = command.get_command(context, words.pop(0))
        assert command, line


def test_the_references_are_current():
    for name, text in references.pages().items():
        assert (references.FOLDER / name).read_text(encoding="utf-8") == text, "run `make docs`"


def test_every_command_has_help_and_an_example_that_parses():
    for command, _ in COMMANDS:
        assert command.help, command.name
        parse(command.epilog.splitlines()[-1].strip())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_has_real_commands_and_links(page):
    text = page.read_text(encoding="utf-8")
    for block in re.findall(r"^```(?:sh|console)\n(.*?)^```", text, re.M | re.S):
        for line in re.findall(r"^(?:\$ )?(omni-memory .*)", block.replace("\\\n", ""), re.M):
            parse(line)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [p.name for p in ROOT.glob("docs/**/*.md") if f"/{p.name})" not in readme] == []


def test_help_leads_with_the_everyday_commands(repo):
    everyday = repo.run("--help").stdout.partition("Everyday:\n")[2].partition("\n\n")[0]
    assert re.findall(r"^  (\w+)", everyday, re.M)[:3] == ["build", "bind", "recall"]
    assert re.fullmatch(r"omni-memory \d+\.\d+\.\d+\n", repo.run("--version").stdout)


def test_bash_completes_a_command(repo):
    script = repo.run("completion", "bash").stdout + (
        f"COMP_WORDS=(omni-memory reme); COMP_CWORD=1; _omni_memory_completion '{COMMAND}'\n"
        'echo "${COMPREPLY[@]}"'
    )
    assert subprocess.check_output(["bash", "-c", script], text=True) == "remember\n"
