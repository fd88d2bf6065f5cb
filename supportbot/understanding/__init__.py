"""What a message means: its requests, its facts and what must not be kept."""
