"""Retries, a cache and a spending cap, for any method. It is a library, with no entry point."""
