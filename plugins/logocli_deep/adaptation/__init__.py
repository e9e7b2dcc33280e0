"""The proposers that learn from a user's own boxes."""
