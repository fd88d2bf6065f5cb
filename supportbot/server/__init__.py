"""The HTTP API and the chat page. A server keeps nothing but its rate limits, so any number may share a database."""
