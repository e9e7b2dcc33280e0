"""The proposer that finds logos of any brand."""
