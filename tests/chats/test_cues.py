"""The prompt hook's quick test turns away nothing that would have been kept."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from omni_memory.pipeline.chats.cues import may_hold
from omni_memory.pipeline.chats.standing import standing
from omni_memory.pipeline.chats.wording import said

LEADS = [
    "",
    "No, ",
    "And ",
    "please ",
    "Fix it. ",
    "Fix it\n",
    "- ",
    "**",
    "we ",
    "You must ",
    "I ",
]
LEADS += ["In tests, ", "ok — ", "the job ", "2) ", "also, ", "Yes: just ", "I "]
RULES = [
    "Never mock clocks",
    "always pin versions",
    "Don't add comments",
    "do not ever move tags",
]


@given(st.lists(st.sampled_from(LEADS), max_size=3), st.sampled_from(RULES))
def test_whatever_stands_has_a_cue(leads, rule):
    prompt = "".join(leads) + rule
    assert may_hold(prompt) or not standing(said(prompt, typed=True))


@pytest.mark.parametrize("prompt", ["The test never ends, and I don't know why", "It always hangs"])
def test_a_complaint_has_none(prompt):
    assert not may_hold(prompt)
