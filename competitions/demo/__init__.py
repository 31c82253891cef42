"""The simulated tournaments and series that a new site starts with, and a live round to try."""
