"""Text as it comes in and goes out: CSV, JSON, HTML, Markdown, patterns and the terminal."""
