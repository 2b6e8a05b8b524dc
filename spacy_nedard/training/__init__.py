"""The stages that build an index."""
