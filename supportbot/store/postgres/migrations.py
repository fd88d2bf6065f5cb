"""One script for each format, in order. Everything that they create is in the schema `supportbot`."""

import psycopg

from supportbot.store.locks import integer_key
from supportbot.store.records import NoStore
from supportbot.store.schema import FORMAT_VERSION, TABLES_1, TABLES_2, refuse_newer

_FUNCTIONS_1 = r"""
    -- As in SQLite. jsonb refuses an escaped NUL, so that becomes the replacement character.
    CREATE FUNCTION json_extract(document TEXT, path JSONPATH) RETURNS TEXT IMMUTABLE PARALLEL SAFE
    RETURN jsonb_path_query_first(CAST(replace(document, '\u0000', '\ufffd') AS JSONB), path) #>> '{}';

    -- Search works as in SQLite too: by English stems, with no stop words, and blind to accents and punctuation.
    CREATE TEXT SEARCH DICTIONARY stems (TEMPLATE = snowball, LANGUAGE = english);
    CREATE TEXT SEARCH CONFIGURATION words (COPY = simple);
    ALTER TEXT SEARCH CONFIGURATION words ALTER MAPPING FOR asciiword, word WITH stems;

    CREATE FUNCTION plain(words TEXT) RETURNS TEXT IMMUTABLE PARALLEL SAFE
    RETURN regexp_replace(
        regexp_replace(normalize(words, NFD), '[\u0300-\u036f]', '', 'g'),
        '[!-/:-@[-`{-~\u2010-\u2027\ufffd]', ' ', 'g');

    CREATE FUNCTION search_words(message TEXT, reply TEXT) RETURNS TSVECTOR IMMUTABLE PARALLEL SAFE
    RETURN to_tsvector('words', plain(coalesce(message, '') || ' ' || reply));

    CREATE FUNCTION search_query(search TEXT) RETURNS TSQUERY IMMUTABLE PARALLEL SAFE
    RETURN (SELECT CAST(string_agg(CAST(phrase AS TEXT) || ':*', ' & ') AS TSQUERY)
            FROM regexp_split_to_table(search, '\s+') AS word, phraseto_tsquery('words', plain(word)) AS phrase
            WHERE numnode(phrase) > 0);
"""
SCRIPTS = [
    f"""
    CREATE TABLE format (version INTEGER PRIMARY KEY, since TIMESTAMPTZ NOT NULL DEFAULT now());
    {_FUNCTIONS_1}
    {TABLES_1.format(time="TIMESTAMPTZ", counter="BIGINT GENERATED ALWAYS AS IDENTITY")}
    CREATE INDEX turns_by_words ON turns USING gin (search_words(message, reply));
    """,
    TABLES_2.format(time="TIMESTAMPTZ", counter="BIGINT GENERATED ALWAYS AS IDENTITY", snapshot="snapshot"),
]


def migrate(connection: psycopg.Connection, name: str, *, create: bool) -> None:
    if _version(connection, name, create) == FORMAT_VERSION:
        return
    with connection.transaction():
        # When servers start together, one migrates, however long that takes, and the others find the work done.
        connection.execute("SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0")
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [integer_key("migration")])
        # IF NOT EXISTS would need the right to create schemas, even where an administrator has made this one.
        if not connection.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'supportbot'").rowcount:
            connection.execute("CREATE SCHEMA supportbot")
        for version in range(_version(connection, name, create), FORMAT_VERSION):
            connection.execute(SCRIPTS[version])
            connection.execute("INSERT INTO supportbot.format (version) VALUES (%s)", [version + 1])


def _version(connection: psycopg.Connection, name: str, create: bool) -> int:
    if connection.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'supportbot' AND tablename = 'format'").rowcount:
        [(version,)] = connection.execute("SELECT max(version) FROM supportbot.format")
        refuse_newer(name, version)
        return int(version)
    if not create:
        raise NoStore(f"The database {name} has no tables of supportbot. They are made by the first chat.")
    return 0
