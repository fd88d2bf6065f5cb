"""What any part needs from the machine: where files are, the cache on disk, and retries."""
