"""The tables that both databases have. A released format is never edited: add a migration to each database."""

from supportbot.errors import StoreError

FORMAT_VERSION = 2

TABLES_1 = """
    CREATE TABLE conversations (
        company TEXT NOT NULL,
        id TEXT NOT NULL,
        customer_id TEXT,
        owner TEXT NOT NULL DEFAULT 'triage',
        turns INTEGER NOT NULL DEFAULT 0,       -- those that have ended
        turns_seen INTEGER NOT NULL DEFAULT 0,  -- fewer, while one finished after a crash has reached nobody
        events INTEGER NOT NULL DEFAULT 0,
        started {time} NOT NULL,
        updated {time} NOT NULL,
        staff TEXT,                             -- who has claimed it
        escalated {time},                       -- since when it is with a person
        escalation TEXT,                        -- the handoff to them
        snapshot TEXT,                          -- the fold of its events; null means fold them again
        PRIMARY KEY (company, id)
    );
    CREATE INDEX conversations_by_customer ON conversations (company, customer_id) WHERE customer_id IS NOT NULL;
    -- Partial, or PostgreSQL would take it to find a conversation by its id until it has statistics.
    CREATE INDEX conversations_by_age ON conversations (company, updated) WHERE turns > 0;
    CREATE INDEX conversations_escalated ON conversations (company, escalated) WHERE escalated IS NOT NULL;

    CREATE TABLE inbox (                        -- a message is here until its turn ends
        position {counter} PRIMARY KEY,
        company TEXT NOT NULL,
        conversation TEXT NOT NULL,
        id TEXT NOT NULL,
        text TEXT NOT NULL,
        customer TEXT,
        turns_seen INTEGER NOT NULL,
        UNIQUE (company, conversation, id),
        FOREIGN KEY (company, conversation) REFERENCES conversations (company, id) ON DELETE CASCADE
    );

    CREATE TABLE events (
        company TEXT NOT NULL,
        conversation TEXT NOT NULL,
        sequence INTEGER NOT NULL,
        turn INTEGER NOT NULL,
        type TEXT NOT NULL,
        data TEXT NOT NULL,                     -- JSON as text, since PostgreSQL's jsonb refuses an escaped NUL
        PRIMARY KEY (company, conversation, turn, sequence),
        FOREIGN KEY (company, conversation) REFERENCES conversations (company, id) ON DELETE CASCADE
    );

    CREATE TABLE turns (                        -- for duplicates, search and people; the events hold all this too
        id {counter} PRIMARY KEY,
        company TEXT NOT NULL,
        conversation TEXT NOT NULL,
        turn INTEGER NOT NULL,
        at {time} NOT NULL,
        message_id TEXT,                        -- null when a staff member opened it
        message TEXT,
        reply TEXT NOT NULL,
        owner TEXT NOT NULL,
        intent TEXT,
        asking TEXT,
        seconds REAL NOT NULL,
        model_calls INTEGER NOT NULL,
        UNIQUE (company, conversation, turn),
        UNIQUE (company, conversation, message_id),
        FOREIGN KEY (company, conversation) REFERENCES conversations (company, id) ON DELETE CASCADE
    );

    CREATE TABLE attempts (                     -- mails and tries of the last hour
        id {counter} PRIMARY KEY,
        company TEXT NOT NULL,
        account TEXT NOT NULL,                  -- a hash
        kind TEXT NOT NULL,
        at {time} NOT NULL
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
"""

TABLES_2 = """
    ALTER TABLE inbox ADD COLUMN attempts INTEGER NOT NULL DEFAULT 1;
    ALTER TABLE inbox ADD COLUMN received {time};
    ALTER TABLE inbox ADD COLUMN details TEXT;  -- JSON, for a staff member's act or a channel's message

    ALTER TABLE conversations ADD COLUMN replied INTEGER NOT NULL DEFAULT 0;     -- the latest turn with staff's words
    ALTER TABLE conversations ADD COLUMN turns_read INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE conversations ADD COLUMN names TEXT;                             -- the customer's, for search
    UPDATE conversations SET
        names = lower(coalesce(customer_id, '') || ' ' || coalesce(json_extract({snapshot}, '$.known.email.value'), '')
                      || ' ' || coalesce(json_extract({snapshot}, '$.known.name.value'), '')),
        turns_read = coalesce((SELECT max(turn) FROM turns WHERE company = conversations.company
                               AND conversation = conversations.id AND message IS NOT NULL), 0),
        replied = coalesce((SELECT max(turn) FROM turns WHERE company = conversations.company
                            AND conversation = conversations.id AND message IS NULL AND owner = 'human'), 0);

    CREATE TABLE notes (                        -- what a channel or a chore has to remember about a conversation
        company TEXT NOT NULL,
        conversation TEXT NOT NULL,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (company, conversation, name),
        FOREIGN KEY (company, conversation) REFERENCES conversations (company, id) ON DELETE CASCADE
    );

    CREATE TABLE outbox (                       -- a letter is here until it has been sent
        position {counter} PRIMARY KEY,
        company TEXT NOT NULL,
        conversation TEXT NOT NULL,
        destination TEXT NOT NULL,
        content TEXT NOT NULL,
        written {time} NOT NULL,
        due {time} NOT NULL,
        attempts INTEGER NOT NULL DEFAULT 0,
        cut_short INTEGER NOT NULL DEFAULT 0,
        FOREIGN KEY (company, conversation) REFERENCES conversations (company, id) ON DELETE CASCADE
    );
    CREATE INDEX outbox_by_conversation ON outbox (company, conversation, destination, position);

    CREATE TABLE marks (name TEXT PRIMARY KEY, value BIGINT NOT NULL DEFAULT 0);
    INSERT INTO marks (name) VALUES
        ('unpurged'),                           -- batches that are erased, but whose old bytes may be left
        ('escalations'),                        -- changes to the queue, by which desks on SQLite hear of them
        ('probe');                              -- what the readiness check writes
"""


def refuse_newer(database: str, version: int) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(
            f"The database {database} has format {version}, from a newer version of supportbot; "
            f"this one reads up to format {FORMAT_VERSION}. Upgrade supportbot."
        )
