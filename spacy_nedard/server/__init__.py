"""The web server. Its modules need the `server` extra."""

MAX_BYTES = 1_000_000
