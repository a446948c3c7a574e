"""The test by which the prompt hook turns most prompts away without compiling a pattern.

Every statement that `standing` finds without `facts` passes it.
"""

_ANYWHERE = (
    *("remember", "in mind", "forget", "future", "for the record", "now on", "forward", "prefer"),
    *("decid", "decision", "agreed", "chose", "settled", "going with", "go with", "s use"),
    *("ll use", "rule", "in this ", "henceforth", "i like", "i want"),
)
#: These are common in any sentence, and make a rule only at its start or after `_LEADS`.
_OPENING = (
    "never",
    "always",
    "don't ",
    "don’t ",
    "do not ",
    "stop ",
    "no ",
    "make sure",
    "be sure",
)
_LEADS = ("and", "but", "so", "then", "also", "please", "just", "we", "you", "must", "should")


def may_hold(prompt: str) -> bool:
    lower = prompt.lower()
    if any(word in lower for word in _ANYWHERE):
        return True
    return any(_opens(before) for word in _OPENING for before in lower.split(word)[:-1])


def _opens(before: str) -> bool:
    before = before.rstrip(" ")
    return not before[-1:].isalpha() or before.endswith(_LEADS)
