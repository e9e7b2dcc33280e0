"""What a run finds, and the files that hold it."""
