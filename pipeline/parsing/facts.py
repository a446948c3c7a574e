"""What a file says about names, in the form that parsing hands to linking.

An expression is a *chain*: a head and then steps, so `Cart().total` is `Cart`, `()`, `total`.
Local variables are already replaced by what they hold, and so the head is a name to look up in the
file's surroundings, or begins with one of the marks below.
"""

from typing import TypedDict

Chain = tuple[str, ...]

#: Heads: an imported module, a definition of this file, a value of unknown type, a built-in value.
MODULE, HERE, UNKNOWN, BUILT_IN = "@", "#", "?", "!"
#: Steps: call it, take a value of this type, go to its base classes.
CALL, INSTANCE, BASES = "()", ":", "^"
#: Joins a chain into one string.
LINK = "|"

FUNCTIONS = frozenset({"function", "method", "macro", "handler"})
TYPES = frozenset({"class", "interface", "struct", "enum", "trait", "type"})
VALUES = frozenset({"constant", "variable"})


class Route(TypedDict):
    """A route, a command, or the mounting of one router in another."""

    line: int
    #: `http`, `command`, `script`, `mount`, or `router` for one that has a prefix.
    kind: str
    #: For a mount, `replace` if its path takes the place of the router's own prefix.
    method: str | None
    #: The router's own prefix, as far as this file shows it, and the path under that.
    prefix: str
    path: str
    #: Chains, to be resolved in `container`. A mount's handler is the router that it mounts.
    router: str
    handler: str
    container: str
    #: Whether it is a route even if its handler is not found.
    certain: bool


class Facts(TypedDict):
    """What a file offers to others."""

    #: The namespace or package that the file declares.
    package: str
    #: For each qualified name, its kind and the chain for what it holds or returns. Beside the
    #: kinds of symbols there are `import`, `field` and `namespace`.
    names: dict[str, tuple[str, str]]
    bases: dict[str, list[str]]
    #: For the file (``) and each namespace in it, the chains whose members are all in scope.
    opens: dict[str, list[str]]


class Uses(TypedDict):
    """What only the linking of the file itself needs."""

    #: By the edge's kind and the class or namespace in which a chain stands, and then by chain:
    #: the symbols that use it (`` is the file), each with its first line.
    references: dict[str, dict[str, dict[str, dict[str, int]]]]
    routes: list[Route]


NO_FACTS: Facts = {"package": "", "names": {}, "bases": {}, "opens": {}}


def qualify(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name
