"""QUBOs and populations from users' files."""
