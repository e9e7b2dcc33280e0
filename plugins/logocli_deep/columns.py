"""The columns by which any proposer can tell the evidence classifier more about its regions."""

BRAND_PROBABILITY = "brand_probability"
"""The probability that a logo here has the brand of the region's label. Without it, that is 1."""

CORRELATION = "correlation"
"""How well the region's pixels correlate with a known picture of the brand of its label."""

IS_TEXT = "is_text"
"""True where the region was proposed only because it holds lettering."""
