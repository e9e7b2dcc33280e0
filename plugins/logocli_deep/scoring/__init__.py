"""From described regions to the odds of each brand."""
