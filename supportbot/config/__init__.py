"""Flows on disk, as validated and frozen models."""
