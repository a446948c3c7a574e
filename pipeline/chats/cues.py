"""The test by which the prompt hook turns most prompts away without compiling a pattern."""

#: Every statement that `standing` finds without `facts` holds one of these.
_WORDS = (
    *("remember", "in mind", "forget", "future", "for the record", "now on", "forward", "never"),
    *(
        "always",
        " ever ",
        "prefer",
        "decid",
        "decision",
        "agreed",
        "chose",
        "settled",
        "going with",
    ),
    *(
        "go with",
        "s use",
        "ll use",
        "rule",
        "in this ",
        "henceforth",
        "don't ",
        "don’t ",
        "do not ",
        "i like",
        "i want",
    ),
)


def may_hold(prompt: str) -> bool:
    lower = prompt.lower()
    return any(word in lower for word in _WORDS)
