"""What the stages know of a source language."""
