"""The local web app of `logocli review`. `static` holds its page, which computes no figure."""
