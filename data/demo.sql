-- The records of Larkspur, the demo company. Dates count back from the day they are copied; money is in cents.

CREATE TABLE plans (name TEXT PRIMARY KEY, cents INTEGER NOT NULL);
INSERT INTO plans VALUES ('Starter', 1200), ('Pro', 4900), ('Business', 7300);

CREATE TABLE customers (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT NOT NULL UNIQUE,
    username TEXT NOT NULL,
    phone TEXT,
    plan TEXT NOT NULL REFERENCES plans,
    status TEXT NOT NULL,   -- active, suspended or cancelled
    renews TEXT NOT NULL,
    card TEXT NOT NULL,     -- its last four digits
    two_factor INTEGER NOT NULL
);
INSERT INTO customers VALUES
    ('8841', 'Dana Whitfield', 'dana@example.com', 'dwhitfield', '+1 202 555 0143', 'Pro', 'active', date('now', '+27 days'), '4242', 1),
    ('7310', 'Sam Okafor', 'sam@example.com', 'sokafor', NULL, 'Business', 'suspended', date('now', '+16 days'), '0077', 0);

CREATE TABLE invoices (
    id TEXT PRIMARY KEY,
    customer TEXT NOT NULL REFERENCES customers ON DELETE CASCADE,
    item TEXT NOT NULL,
    cents INTEGER NOT NULL,
    issued TEXT NOT NULL,
    due TEXT NOT NULL,
    status TEXT NOT NULL,   -- paid, unpaid or refunded
    extended INTEGER NOT NULL DEFAULT 0
);
INSERT INTO invoices (id, customer, item, cents, issued, due, status) VALUES
    ('INV-1001', '8841', 'Pro plan', 4900, date('now', '-3 days'), date('now', '-3 days'), 'paid'),
    ('INV-1002', '8841', 'Pro plan', 4900, date('now', '-3 days'), date('now', '-3 days'), 'paid'),
    ('INV-1003', '8841', 'Team training', 60000, date('now', '-2 days'), date('now', '-2 days'), 'paid'),
    ('INV-1004', '8841', 'Extra storage', 1200, date('now', '-1 days'), date('now', '-1 days'), 'paid'),
    ('INV-2001', '7310', 'Business plan', 7300, date('now', '-44 days'), date('now', '-44 days'), 'paid'),
    ('INV-2002', '7310', 'Business plan', 7300, date('now', '-14 days'), date('now', '-14 days'), 'unpaid');

CREATE TABLE incidents (summary TEXT NOT NULL, resolved INTEGER NOT NULL);
INSERT INTO incidents VALUES ('Exports were delayed for about an hour', 1);

CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    customer TEXT NOT NULL REFERENCES customers ON DELETE CASCADE,
    subject TEXT NOT NULL,
    resolved INTEGER NOT NULL DEFAULT 0
);

-- What each write returned, so that repeating it with the same key changes nothing.
CREATE TABLE operations (idempotency_key TEXT PRIMARY KEY, result TEXT NOT NULL);
