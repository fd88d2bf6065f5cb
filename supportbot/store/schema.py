"""The tables. A released migration is never edited: add one, and the format version goes up with it."""

from sqlite_utils import Database, Migrations

FORMAT_VERSION = 1
migrations = Migrations("supportbot")


@migrations()
def m001_conversations(db: Database) -> None:
    db.executescript("""
        CREATE TABLE conversations (
            company TEXT NOT NULL,
            id TEXT NOT NULL,
            customer_id TEXT,
            owner TEXT NOT NULL DEFAULT 'triage',
            turns INTEGER NOT NULL DEFAULT 0,   -- those that have ended
            turns_seen INTEGER NOT NULL DEFAULT 0,  -- fewer, while one finished after a crash has reached nobody
            events INTEGER NOT NULL DEFAULT 0,
            started TEXT NOT NULL,
            updated TEXT NOT NULL,
            staff TEXT,                         -- who has claimed it
            escalated TEXT,                     -- since when it is with a person
            escalation TEXT,                    -- the handoff to them
            snapshot TEXT,                      -- the fold of its events; null means fold them again
            PRIMARY KEY (company, id)
        );
        CREATE INDEX conversations_by_customer ON conversations (company, customer_id) WHERE customer_id IS NOT NULL;
        CREATE INDEX conversations_by_age ON conversations (company, updated);
        CREATE INDEX conversations_escalated ON conversations (company, escalated) WHERE escalated IS NOT NULL;

        CREATE TABLE inbox (
            position INTEGER PRIMARY KEY,
            company TEXT NOT NULL,
            conversation TEXT NOT NULL,
            id TEXT NOT NULL,
            text TEXT,                          -- wiped when its turn ends; the event has the masked text
            customer TEXT,
            turns_seen INTEGER NOT NULL,
            turn INTEGER,                       -- null until its turn ends
            UNIQUE (company, conversation, id),
            FOREIGN KEY (company, conversation) REFERENCES conversations (company, id) ON DELETE CASCADE
        );
        CREATE INDEX inbox_pending ON inbox (company, conversation, position) WHERE turn IS NULL;

        CREATE TABLE events (
            company TEXT NOT NULL,
            conversation TEXT NOT NULL,
            sequence INTEGER NOT NULL,
            turn INTEGER NOT NULL,
            type TEXT NOT NULL,
            data TEXT NOT NULL,
            PRIMARY KEY (company, conversation, turn, sequence),
            FOREIGN KEY (company, conversation) REFERENCES conversations (company, id) ON DELETE CASCADE
        );

        CREATE TABLE turns (                    -- for search and for people; the events hold the same and more
            id INTEGER PRIMARY KEY,
            company TEXT NOT NULL,
            conversation TEXT NOT NULL,
            turn INTEGER NOT NULL,
            at TEXT NOT NULL,
            message TEXT,
            reply TEXT NOT NULL,
            owner TEXT NOT NULL,
            intent TEXT,
            asking TEXT,
            seconds REAL NOT NULL,
            model_calls INTEGER NOT NULL,
            UNIQUE (company, conversation, turn),
            FOREIGN KEY (company, conversation) REFERENCES conversations (company, id) ON DELETE CASCADE
        );

        CREATE TABLE attempts (                 -- mails and tries of the last hour
            company TEXT NOT NULL,
            account TEXT NOT NULL,              -- a hash
            kind TEXT NOT NULL,
            at TEXT NOT NULL
        );
        CREATE INDEX attempts_by_account ON attempts (company, account, kind);
        CREATE INDEX attempts_by_age ON attempts (at);

        CREATE VIEW handoffs AS
        SELECT company, conversation, turn,
               json_extract(data, '$.handoff.id') AS id,
               json_extract(data, '$.handoff.at') AS at,
               json_extract(data, '$.handoff.kind') AS kind,
               json_extract(data, '$.handoff.status') AS status,
               json_extract(data, '$.handoff.sender') AS sender,
               json_extract(data, '$.handoff.receiver') AS receiver,
               json_extract(data, '$.handoff.reason') AS reason,
               json_extract(data, '$.handoff.context') AS context
        FROM events WHERE type = 'handed_off';

        PRAGMA user_version = 1;
    """)
    db.table("turns").enable_fts(["message", "reply"], create_triggers=True, tokenize="porter unicode61")
