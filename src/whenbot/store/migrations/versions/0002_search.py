"""A full-text index of notes, which each database keeps up by itself, whoever writes the rows."""

from alembic import op

revision = "0002"
down_revision = "0001"

_INDEX = """
    INSERT INTO note_search_key (id) VALUES (new.id);
    INSERT INTO note_search (rowid, text) SELECT key, new.text FROM note_search_key WHERE id = new.id;
"""
_UNINDEX = """
    INSERT INTO note_search (note_search, rowid, text)
        SELECT 'delete', key, old.text FROM note_search_key WHERE id = old.id;
    DELETE FROM note_search_key WHERE id = old.id;
"""
# A migration that rebuilds `note`, as Alembic's batch mode does, must create the triggers again.
_SQLITE = (
    # FTS5 knows a row by an integer, and VACUUM may renumber the rows of a table that has no integer key.
    "CREATE TABLE note_search_key (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE)",
    "CREATE VIRTUAL TABLE note_search USING fts5(text, content='', tokenize='porter unicode61 remove_diacritics 2')",
    f"CREATE TRIGGER note_search_insert AFTER INSERT ON note BEGIN {_INDEX} END",
    f"CREATE TRIGGER note_search_delete AFTER DELETE ON note BEGIN {_UNINDEX} END",
    f"CREATE TRIGGER note_search_update AFTER UPDATE OF id, text ON note BEGIN {_UNINDEX} {_INDEX} END",
    "INSERT INTO note_search_key (id) SELECT id FROM note",
    "INSERT INTO note_search (rowid, text) SELECT key, text FROM note JOIN note_search_key USING (id)",
)

# Left in, these would make one word of a path or an address, and in the C locale of a word and its curly quotes.
_PUNCTUATION = (
    r"[\u0021-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00bf\u2000-\u2bff\u3000-\u303f\ufe0f\U0001f000-\U0001faff]"
)


def _postgres(in_unicode: bool) -> tuple[str, ...]:
    text = "left(text, 100000)"  # a tsvector holds a megabyte at most
    if in_unicode:
        text = rf"regexp_replace(normalize({text}, NFD), '[\u0300-\u036f]', '', 'g')"
    words = f"regexp_replace({text}, '{_PUNCTUATION if in_unicode else '[[:punct:]]'}', ' ', 'g')"
    return (
        # The built-in English drops common words, and so could never find Will, or IT.
        "CREATE TEXT SEARCH DICTIONARY note_search (TEMPLATE = snowball, LANGUAGE = english)",
        "CREATE TEXT SEARCH CONFIGURATION note_search (COPY = english)",
        "ALTER TEXT SEARCH CONFIGURATION note_search ALTER MAPPING REPLACE english_stem WITH note_search",
        f"ALTER TABLE note ADD note_search tsvector GENERATED ALWAYS AS (to_tsvector('note_search', {words})) STORED",
        "CREATE INDEX note_search ON note USING gin (note_search)",
    )


def upgrade() -> None:
    connection = op.get_bind()
    statements: tuple[str, ...] = _SQLITE
    if connection.dialect.name == "postgresql":
        statements = _postgres(connection.exec_driver_sql("SHOW server_encoding").scalar_one() == "UTF8")
    for statement in statements:
        connection.exec_driver_sql(statement)
