"""The database for more than one machine. It needs the `postgres` extra."""
