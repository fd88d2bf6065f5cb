"""The pure core: what has happened, what may happen next, and who may know what. No I/O."""
