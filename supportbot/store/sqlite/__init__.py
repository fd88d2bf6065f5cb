"""The default database: one file, which any number of processes on a machine can share."""
