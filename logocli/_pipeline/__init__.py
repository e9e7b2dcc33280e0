"""From one photo to its detections."""
