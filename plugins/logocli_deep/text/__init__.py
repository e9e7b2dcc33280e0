"""Finding and reading the lettering in a photo."""
