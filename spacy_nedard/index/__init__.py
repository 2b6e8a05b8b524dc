"""The index directory: a manifest, mapped arrays, and read-only views on them."""
