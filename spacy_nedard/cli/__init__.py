"""The `nedard` command."""
