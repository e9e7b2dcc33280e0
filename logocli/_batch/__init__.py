"""Running a task over many photos."""
