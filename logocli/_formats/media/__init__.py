"""Finding and decoding photos, videos and artwork."""
