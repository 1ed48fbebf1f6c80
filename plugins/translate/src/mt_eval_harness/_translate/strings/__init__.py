"""What in a string must not be translated, and how the rest is cut into sentences."""
