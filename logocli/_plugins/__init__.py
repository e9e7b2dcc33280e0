"""The plugin contract, and finding and configuring plugins."""
