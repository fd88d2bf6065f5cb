"""What a message says, given the question that it follows."""
