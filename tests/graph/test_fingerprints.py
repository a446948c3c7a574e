"""A fingerprint changes when the meaning does, and only then."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omni_memory.pipeline.parsing.outlines import outlines


def outline(name, source):
    return outlines({0: (name, source.encode())})[0]


def prints(name, source):
    return {symbol.symbol: symbol.fingerprint for symbol in outline(name, source).symbols}


_AROUND = {
    "py": "def f():\n    {}\n",
    "ts": "function f() {{\n{}\n}}\n",
    "tsx": "function f() {{\n{}\n}}\n",
    "rs": "fn f() {{\n{}\n}}\n",
    "go": "package p\nfunc f() {{\n{}\n}}\n",
    "rb": "def f\n{}\nend\n",
    "sh": "f() {{\n{}\n}}\n",
    "php": "<?php function f() {{\n{}\n}}\n",
    "kt": "fun f() {{\n{}\n}}\n",
    "swift": "func f() {{\n{}\n}}\n",
    "c": "int f() {{\n{}\n}}\n",
    "cs": "class A {{ void f() {{\n{}\n}} }}\n",
    "java": "class A {{ void f() {{\n{}\n}} }}\n",
}
SAME = [
    ("py", "return 'it\\'s'", 'return "it\'s"'),
    ("py", "return 'ab'", 'return ("a"\n  "b")'),
    ("py", "return u'a\\u211C'", "return 'a\\u211c'"),
    ("py", "return f'{x[\"k\"]+1}'", "return f\"{x['k'] + 1}\""),
    ("py", "return a, b", "return (\n a,\n b,\n)"),
    ("py", "return (a * b) + (c)", "return a * b \\\n + c"),
    ("py", "g(1., 0XFF, 1_000)", "g(1.0, 0xff, 1000,)"),
    ("py", "x: list[a] | b | None = 1", "x: (\n list[a] | b | None\n) = 1"),
    ("py", "a; b", '"""Doc."""\n    a  # why\n    b'),
    ("py", "with a as b, c: pass", "with (\n a as b,\n c,\n): pass"),
    ("py", "return a or b or c", "return (\n a\n or b\n or c\n)"),
    ("ts", "g(x => ({ 'a': 1 }))", "g((x) => ({ a: 1, }));"),
    ("ts", "let a: A<B> | C", "let a:\n | A<B>\n | C;"),
    ("tsx", "return <p>a b</p>", "return (\n<p>\n  a\n  b\n</p>\n)"),
    ("rs", "match a { B => g(1), }", "match a { B => {\n g(1,)\n} }"),
    ("go", "g(1, 2); h()", "g(\n1,\n2,\n) // why\nh()"),
    ("rb", "g 'a', 1", 'g("a", 1)'),
    ("sh", "echo 'a' b; c", 'echo \\\n "a" b\nc'),
    ("tsx", "return <p>a <b/></p>", 'return <p>\na{" "}\n{/* why */}\n<b /></p>'),
    ("ts", "const [a] = b", "const [\na,\n] = b"),
    ("c", 'g("ab");', 'g("a"\n"b");'),
    ("c", "#define A(x) g(x,1<<2)", "#  define A(x) \\\n g(x, 1 << 2) // why"),
    ("cs", "g();", "#region why\ng();\n#endregion"),
    ("rb", "g(<<~X)\n  a\nX", "  g(<<~X)\n    a\n  X"),
    ("java", 'g("""\n a\n """);', '  g("""\n   a\n   """);'),
]
DIFFERENT = [
    ("py", "return f'{a:.2f}'", "return f'{a:.3f}'"),
    ("py", "return f'{a:{w}d}'", "return f'{a:{v}d}'"),
    ("py", "return '\\x41B'", "return '\\x41b'"),
    ("ts", "const [, a] = b", "const [a] = b"),
    ("ts", "for (;a;) {}", "for (;;a) {}"),
    ("go", "for a();; {}", "for ;;a() {}"),
    ("rb", "a, = b", "a = b"),
    ("c", '#define A "a b"', '#define A "a  b"'),
    ("c", '#define A "//a"', '#define A "//b"'),
    ("cs", "g(' ');", "g('\t');"),
    ("java", 'g("""\n a\n b""");', 'g("""\n a\n c""");'),
    ("py", "return (a + b) * c", "return a + b * c"),
    ("py", "return a - (b - c)", "return a - b - c"),
    ("py", "return (a,)", "return (a)"),
    ("py", "a, = b", "a = b"),
    ("py", "g((a, b))", "g(a, b)"),
    ("py", "g('a', 'b')", "g('a' 'b')"),
    ("py", "return f'{a}'", "return '{a}'"),
    ("py", "return r'\\n'", "return '\\n'"),
    ("py", "return b'a'", "return 'a'"),
    ("py", "return 'a  b'", "return 'a b'"),
    ("py", "return 1.0", "return 1"),
    ("py", "if a:\n        b\n        c", "if a:\n        b\n    c"),
    ("py", "return [*a]", "return [a]"),
    ("ts", "return\na", "return a"),
    ("ts", "return a | b", "return a || b"),
    ("ts", "return `${a}`", "return '${a}'"),
    ("rs", "g()", "g();"),
    ("rs", "vec![a; 3]", "vec![a, 3]"),
    ("rb", "'a\\n'", '"a\\n"'),
    ("sh", "rm -r /tmp/a", "rm -r /tmp/ a"),
    ("sh", "echo '$a'", 'echo "$a"'),
    ("sh", "a; b", "a b"),
    ("php", "return '$a';", 'return "$a";'),
    ("kt", "val a: A? = b", "val a: A = b"),
    ("swift", "a?.b()", "a!.b()"),
    ("swift", "try? a()", "try a()"),
    ("c", "return 'a';", 'return "a";'),
]


@pytest.mark.parametrize(("suffix", "one", "other"), SAME + DIFFERENT)
def test_only_meaning_counts(suffix, one, other):
    first, second = (prints(f"a.{suffix}", _AROUND[suffix].format(s)) for s in (one, other))
    name = "f" if "f" in first else "A.f"
    assert (first[name] == second[name]) == ((suffix, one, other) in SAME)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "F = [0]\nF += [1]"),
        ("a.py", "G, F = 0, 1"),
        ("a.rb", "F = <<~X\n  1\nX\n"),
        ("a.kt", "val F: Int\n    get() = 1\n"),
        ("bin/tool", "#!/usr/bin/env -S python3.12 -u\nF = 1"),
        ("v1.0/tool", "#!/bin/sh\nF=1"),
    ],
)
def test_a_constant_covers_all_that_gives_it_its_value(name, source):
    before, after = source.rsplit("1", 1)
    assert prints(name, source)["F"] != prints(name, f"{before}2{after}")["F"]


def test_each_test_macro_is_a_symbol():
    source = "TEST(Tax, Rounds) {}\nTEST_F(Tax, Adds) {}\nBOOST_AUTO_TEST_CASE(sums) {}\n"
    assert list(prints("a.cc", source)) == ["Tax.Rounds", "Tax.Adds", "sums"]


_EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "b", "'a'", "1"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            [
                *(
                    "({0})",
                    "({0}) - {1}",
                    "{0} * ({1})",
                    "{0} - {1}",
                    "-{0}",
                    "({0},)",
                    "g({0}, {1})",
                ),
                *(
                    "({0}, {1})",
                    "[{0}]",
                    "({0} or {1})",
                    "(not {0})",
                    "({0}).x",
                    "({0} if a else {1})",
                ),
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@settings(max_examples=40)
@given(st.lists(_EXPRESSIONS, min_size=12, max_size=12))
def test_python_fingerprints_agree_with_its_own_syntax_tree(expressions):
    sources = [f"def f():\n    return {expression}\n" for expression in expressions]
    sources += [ast.unparse(ast.parse(source)) for source in sources]
    pairs = {(ast.dump(ast.parse(source)), prints("a.py", source)["f"]) for source in sources}
    assert len(pairs) == len({tree for tree, _ in pairs}) == len({mark for _, mark in pairs})


def test_a_changed_method_changes_its_class_and_no_other_method():
    source = "class A:\n    def f(self): return 1\n    def g(self): return 2\n"
    before, after = prints("a.py", source), prints("a.py", source.replace("1", "3"))
    assert [name for name in before if before[name] != after[name]] == ["A", "A.f"]


def test_decorators_and_attributes_count():
    assert prints("a.py", "@x\ndef f(): ...") != prints("a.py", "@y\ndef f(): ...")
    assert prints("a.rs", "#[x]\nfn f() {}") != prints("a.rs", "#[y]\nfn f() {}")


def test_a_rename_keeps_the_body_even_of_a_recursive_function():
    [old] = outline("a.py", "def f(n): return f(n - 1)").symbols
    [new] = outline("b.py", "def g(n): return g(n - 1)").symbols
    assert old.body == new.body
    assert old.fingerprint != new.fingerprint


def test_a_file_with_no_grammar_is_compared_by_its_lines():
    plain = outline("a.yaml", "a: 1\nb: 2\n")
    assert outline("a.yaml", "\ufeffa: 1  \r\nb: 2").fingerprint == plain.fingerprint
    assert outline("a.yaml", "a: 1\n  b: 2\n").fingerprint != plain.fingerprint
