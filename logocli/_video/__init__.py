"""From a video to tracks: its shots, what is worth looking at, and where each logo goes."""
