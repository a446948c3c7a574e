"""The branch that a new memory belongs to."""

from omni_memory.workspace.checkout import Checkout


def stamp(checkout: Checkout) -> tuple[str | None, str | None]:
    """Return the `branch` and `branch_id` of a memory made here and now."""
    return named(checkout, checkout.head()[0])


def named(checkout: Checkout, name: str | None) -> tuple[str | None, str | None]:
    """Return them for the branch that now has this name, else for the base."""
    return name, None if name in ("main", "master") else name
