"""Editing users' JSON in place."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory.clients import jsonc

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.text("abc/", max_size=3), VALUES, max_size=4)
PIECES = st.sampled_from([*'{}[]:,"\\ \n', '"a"', "1", "null", "//", "/*", "*/", '"k":'])


@given(OBJECTS, VALUES, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_what_is_put_is_there_and_deleting_it_gives_the_text_back(held, value, indent, newline):
    text = (json.dumps(held, indent=indent) + "\n").replace("\n", newline)

    added = jsonc.put(text, ["ours", "inner", 0], value)

    assert json.loads(added) == held | {"ours": {"inner": [value]}}
    assert jsonc.delete(added, ["ours"]) == text


@given(OBJECTS.filter(bool), st.sampled_from([None, 2]), st.data())
def test_any_member_can_be_deleted(held, indent, data):
    key = data.draw(st.sampled_from(sorted(held)))

    left = json.loads(jsonc.delete(json.dumps(held, indent=indent), [key]))

    assert left == {k: v for k, v in held.items() if k != key}


@given(st.lists(PIECES, max_size=14).map("".join))
def test_any_text_is_edited_soundly_or_refused(middle):
    text = "{" + middle + "}"
    try:
        held = jsonc.get(text)
    except ValueError:
        return
    added = jsonc.put(text, ["ours"], 1)
    assert jsonc.get(added) == held | {"ours": 1}
    assert jsonc.get(jsonc.delete(added, ["ours"])) == held


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "a": 1 // why\n}\n',
        '{\n  "a": [1, 2,], /* why */\n}\n',
        "// top\n{\n  // nothing yet\n}\n",
        '{ "url": "http://x/*y*/" /* why */ }',
        '{\n\t"a": 1\n\t// "b": 2\n}',
    ],
)
def test_comments_and_trailing_commas_stay(text):
    added = jsonc.put(text, ["ours"], {"b": [1]})

    assert jsonc.get(added) == jsonc.get(text) | {"ours": {"b": [1]}}
    assert jsonc.delete(added, ["ours"]) == text


def test_a_comment_never_swallows_what_followed_a_deleted_member():
    assert jsonc.get(jsonc.delete('{"a": 1, // why\n "b": 2 }', ["b"])) == {"a": 1}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ('{\n"key": sk-123}', "line 2 is not valid JSON"),
        ('{"a": 1', "ends early"),
        ("[" * 500, "deep"),
    ],
)
def test_a_fault_is_placed_without_quoting_the_file(text, why):
    with pytest.raises(ValueError, match=why):
        jsonc.get(text)
