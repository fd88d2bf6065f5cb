"""Runs the functions that reach a company's systems."""
