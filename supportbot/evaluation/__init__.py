"""Tools for a bot's owner: where messages would go, and how often that is right."""
