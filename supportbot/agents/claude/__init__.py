"""The agents that Claude drives. What it proposes becomes the same moves as the local agent's."""
