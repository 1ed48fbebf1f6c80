"""The command `translate`, and the flags that `serve` shares with it."""
