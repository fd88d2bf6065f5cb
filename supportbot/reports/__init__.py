"""What the stored conversations add up to."""
