"""What was extracted from each picture, kept so that no picture is looked at twice."""
