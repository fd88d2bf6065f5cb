"""Markdown, MDX and HTML, as the plain text that a chat can show."""
