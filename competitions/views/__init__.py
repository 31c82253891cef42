"""Pages: thin doors onto services and selectors."""
