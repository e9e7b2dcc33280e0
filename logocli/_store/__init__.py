"""The store: a cache of what was extracted from each picture."""
