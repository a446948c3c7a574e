"""Each language, against each kind of edit. One repository holds a file for every pair."""

from typing import NamedTuple

import pytest

from support.repo import Repo
from support.shop import load


class Sample(NamedTuple):
    """`NAME` stands for the function's name, and `SEED` for a number that no other file has."""

    extension: str
    function: str
    reformatted: str
    caller: str
    file: str = "CODE"
    comment: str = "// Rounds down."


BRACED = "  /* the rate\n     is fixed */"
SAMPLES = {
    "python": Sample(
        "py",
        "def NAME(price, unit='eur'):\n    tax = price * SEED\n    return tax + 1\n",
        'def NAME(\n    price,\n    unit = "eur",\n):\n    tax = (price*SEED)\n\n'
        "    return tax+1\n",
        "def checkout():\n    return NAME(777)\n",
        comment='    """Rounds down."""\n    # As the ledger does.',
    ),
    "javascript": Sample(
        "js",
        "function NAME(price, unit = 'eur') {\n  const tax = price * SEED;\n  return tax + 1;\n}\n",
        'function NAME(\n  price,\n  unit = "eur",\n)\n{\n  const tax = price*SEED\n'
        "  return (tax+1)\n}\n",
        "function checkout() {\n  return NAME(777);\n}\n",
    ),
    "typescript": Sample(
        "ts",
        "export function NAME(price: number): number {\n  const tax = price * SEED;\n"
        "  return tax + 1;\n}\n",
        "export function NAME(\n  price: number,\n): number {\n  const tax = price*SEED\n"
        "  return tax+1\n}\n",
        "export function checkout() {\n  return NAME(777);\n}\n",
        comment=BRACED,
    ),
    "tsx": Sample(
        "tsx",
        "function NAME(price: number) {\n  const tax = price * SEED;\n"
        "  return <b id='t'>{tax + 1}</b>;\n}\n",
        "function NAME(price: number) {\n  const tax = price*SEED\n"
        '  return (\n    <b id="t">\n      {tax+1}\n    </b>\n  )\n}\n',
        "function checkout() {\n  return NAME(777);\n}\n",
    ),
    "go": Sample(
        "go",
        "func NAME(price int) int {\n\ttax := price * SEED\n\treturn tax + 1\n}\n",
        "func NAME(\n\tprice int,\n) int {\n\ttax := price*SEED;\n\n\treturn tax+1\n}\n",
        "func checkout() int {\n\treturn NAME(777)\n}\n",
        "package shop\n\nCODE",
    ),
    "rust": Sample(
        "rs",
        "fn NAME(price: i32) -> i32 {\n    let tax = price * SEED;\n    tax + 1\n}\n",
        "fn NAME(\n    price: i32,\n) -> i32\n{\n    let tax = price*SEED; tax+1\n}\n",
        "fn checkout() -> i32 {\n    NAME(777)\n}\n",
    ),
    "java": Sample(
        "java",
        "  static int NAME(int price) {\n    int tax = price * SEED;\n    return tax + 1;\n  }\n",
        "  static int NAME( int price )\n  {\n\tint tax = price*SEED; return tax+1;\n  }\n",
        "  int checkout() {\n    return NAME(777);\n  }\n",
        "class Shop {\nCODE}\n",
        BRACED,
    ),
    "kotlin": Sample(
        "kt",
        "fun NAME(price: Int): Int {\n    val tax = price * SEED\n    return tax + 1\n}\n",
        "fun NAME(\n    price: Int,\n): Int {\n  val tax = price*SEED;\n  return tax+1\n}\n",
        "fun checkout(): Int {\n    return NAME(777)\n}\n",
    ),
    "c": Sample(
        "c",
        "int NAME(int price) {\n  int tax = price * SEED;\n  return tax + 1;\n}\n",
        "int\nNAME( int price )\n{\n\tint tax = price*SEED;\n\treturn (tax+1);\n}\n",
        "int checkout(void) {\n  return NAME(777);\n}\n",
        comment=BRACED,
    ),
    "cpp": Sample(
        "cpp",
        "int NAME(const int& price) {\n  auto tax = price * SEED;\n  return tax + 1;\n}\n",
        "int NAME(const int &price)\n{\n\tauto tax = price*SEED; return tax+1;\n}\n",
        "int checkout() {\n  return NAME(777);\n}\n",
        "namespace shop {\nCODE}\n",
    ),
    "csharp": Sample(
        "cs",
        "  static int NAME(int price) {\n    var tax = price * SEED;\n    return tax + 1;\n  }\n",
        "  static int NAME( int price )\n  {\n\tvar tax = price*SEED; return tax+1;\n  }\n",
        "  int Checkout() {\n    return NAME(777);\n  }\n",
        "class Shop {\nCODE}\n",
        "    /// <summary>Rounds down.</summary>",
    ),
    "ruby": Sample(
        "rb",
        "def NAME(price, unit = 'eur')\n  tax = price * SEED\n  tax + 1\nend\n",
        'def NAME(price,\n         unit="eur")\n\n    tax = price*SEED; tax + 1\nend\n',
        "def checkout\n  NAME(777)\nend\n",
        comment="  # Rounds down.",
    ),
    "php": Sample(
        "php",
        "function NAME($price, $unit = 'eur') {\n  $tax = $price * SEED;\n  return $tax + 1;\n}\n",
        'function NAME(\n  $price,\n  $unit = "eur",\n)\n{\n  $tax = $price*SEED;'
        " return $tax+1;\n}\n",
        "function checkout() {\n  return NAME(777);\n}\n",
        "<?php\nCODE",
    ),
    "swift": Sample(
        "swift",
        "func NAME(_ price: Int) -> Int {\n    let tax = price * SEED\n    return tax + 1\n}\n",
        "func NAME(\n  _ price: Int\n) -> Int\n{\n  let tax = price * SEED;\n  return tax + 1\n}\n",
        "func checkout() -> Int {\n    return NAME(777)\n}\n",
    ),
    "bash": Sample(
        "sh",
        'NAME() {\n  tax=$(( $1 * SEED ))\n  echo "$tax"\n}\n',
        'NAME ()\n{\n\ttax=$(($1 * SEED)); echo \\\n\t  "$tax"\n}\n',
        "checkout() {\n  NAME 777\n}\n",
        comment="  # Rounds down.",
    ),
}
EXPECTED = {
    "reformatted": None,
    "commented": None,
    "edited_elsewhere": None,
    "moved": None,
    "changed": "changed",
    "renamed": "renamed",
    "removed": "removed",
    "caller": "caller_changed",
}
CASES = [(language, edit) for language in SAMPLES for edit in EXPECTED]


def name_of(language, edit):
    return f"total_{language}_{edit}"


def versions(language, edit):
    """Return the case's files before and after its edit."""
    sample = SAMPLES[language]
    function, caller = sample.function, sample.caller
    first, _, rest = function.partition("\n")
    other = caller.replace("heckout", "heckin").replace("NAME", "abs")
    after = {
        "reformatted": [sample.reformatted, caller],
        "commented": [f"{first}\n{sample.comment}\n{rest}", caller],
        "edited_elsewhere": [other, function, caller],
        "moved": [caller],
        "changed": [function.replace("* SEED", "/ SEED"), caller],
        "renamed": [function.replace("NAME", "NAME_anew"), caller],
        "removed": [caller],
        "caller": [function, caller.replace("777", "778")],
    }[edit]

    def file(*parts):
        text = sample.file.replace("CODE", "\n".join(parts))
        seed = 1000 + CASES.index((language, edit))
        return text.replace("NAME", name_of(language, edit)).replace("SEED", str(seed))

    path = f"{language}/{edit}/%s.{sample.extension}"
    moved = {path % "rates": file(function)} if edit == "moved" else {}
    return {path % "shop": file(function, caller)}, {path % "shop": file(*after), **moved}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    """Return the commit that made the edits, and each case's memory after it."""

    repo = Repo.create(tmp_path_factory.mktemp("languages"))
    files = {case: versions(*case) for case in CASES}
    repo.commit("Start", {p: text for before, _ in files.values() for p, text in before.items()})
    records = [
        {"id": name, "text": "Tax is rounded.", "anchors": [{"path": path, "symbol": name}]}
        for case, (before, _) in files.items()
        for path, name in [(*before, name_of(*case))]
    ]
    load(repo, *records)
    commit = repo.commit("Edit", {p: t for _, after in files.values() for p, t in after.items()})
    repo.commit("Later", {"README": "More."})
    repo.project.check()
    return commit, {memory.id: memory for memory in repo.project.list()}


@pytest.mark.parametrize(("language", "edit"), CASES)
def test_edit(outcome, language, edit):
    commit, memories = outcome
    memory, reason = memories[name_of(language, edit)], EXPECTED[edit]
    [anchor] = memory.anchors
    assert anchor["line"], "the anchor fell back to the whole file"
    assert (memory.freshness, memory.stale_reason) == ("stale" if reason else "fresh", reason)
    assert ("/rates." in anchor["path"]) == (edit == "moved")
    assert anchor["symbol"].endswith("_anew") == (edit == "renamed")
    if reason:
        assert memory.change["commit"] == commit
        evidence = {"changed": " / ", "renamed": "_anew", "removed": " * ", "caller": "778"}[edit]
        sign = "-" if edit == "removed" else "+"
        assert any(
            evidence in line for line in memory.change["diff"].split("\n") if line[0] == sign
        )
