"""A review of results: its marks applied to them, and the cards that are still to check."""
