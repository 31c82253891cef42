"""The site plus one view that does nothing, which the load benchmark compares the real ones with."""
