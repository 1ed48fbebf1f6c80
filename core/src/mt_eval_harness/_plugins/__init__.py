"""Finding what plugins and users' files offer, and reading what it says of itself."""
