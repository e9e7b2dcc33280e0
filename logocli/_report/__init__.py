"""HTML pages that open offline: what was found, and how right it was."""
