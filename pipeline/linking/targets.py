"""What a name can resolve to."""

from typing import NamedTuple


class Target(NamedTuple):
    """By its form:

    - `file`: the file `path`, as a module. `folder`: a Python package with no `__init__.py`.
    - `package`: the Go package in the folder `path`.
    - `space`: a namespace. `name` holds its possible full names, parted by commas.
    - `symbol`: the definition `name` in `path`. `instance`: a value of that type.
    - `bases`: the base classes of that type, as `super` means.
    - `outside`: something that the repository does not define. `unknown`: it may be anything.
    """

    form: str
    path: str = ""
    name: str = ""
    kind: str = ""
    #: False once the way here rests on a choice between equal candidates.
    sure: bool = True


OUTSIDE, UNRESOLVED = Target("outside"), Target("unknown")
