"""The columns by which any proposer can tell the evidence classifier more about its regions."""

BRAND_PROBABILITY = "brand_probability"
"""The probability that a logo here has the brand of the region's label. Without it, that is 1."""

CORRELATION = "correlation"
"""How well the region's pixels correlate with a known picture of the brand of its label."""

IS_TEXT = "is_text"
"""True where the region was proposed only because it holds lettering."""

IS_SYMBOL = "is_symbol"
"""True where the region was proposed as the symbol or the initial within a logo."""

IS_UNION = "is_union"
"""True where the region is the box around two others. The classifier adds such regions itself."""

ALL = BRAND_PROBABILITY, CORRELATION, IS_TEXT, IS_SYMBOL, IS_UNION
