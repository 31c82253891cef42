"""Slices of a board, by topic and by group, and how hosts put people in groups."""
