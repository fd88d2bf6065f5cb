"""Which intent a piece of text is, if any."""
