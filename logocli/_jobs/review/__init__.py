"""A review: loading its marks, a reviewer's actions, and what is learned from them."""
