"""The three simulated tournaments that a new site starts with."""
