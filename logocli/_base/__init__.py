"""Value types and small tools that every layer shares."""
