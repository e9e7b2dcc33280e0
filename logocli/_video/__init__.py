"""From a video to tracks, and from tracks to the results of its frames."""
