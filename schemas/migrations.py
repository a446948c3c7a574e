"""The store's format version, and the steps that bring an older store up to it.

Only durable tables need a step: a derived table whose schema has changed is simply rebuilt.
"""

#: The SQL that takes a store from the format before each key to that key.
MIGRATIONS: dict[int, str] = {
    1: """
        CREATE TABLE main._format (version INTEGER);
        INSERT INTO main._format VALUES (0);
        CREATE TABLE main._tables (
            home TEXT, name TEXT, scope TEXT, layout TEXT, version TEXT, revision TEXT
        );
        CREATE TABLE main._stages (home TEXT, name TEXT, fingerprint TEXT);
    """,
}


def current_format() -> int:
    return max(MIGRATIONS)
