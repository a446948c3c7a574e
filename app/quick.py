"""`query` without click, which alone would take up its time."""


def run_query(path: str, args: list[str]) -> bool:
    """Answer a plain call. Returns False for anything else, which click then takes."""
    return False
