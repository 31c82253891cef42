"""Tournaments in Kaggle's format: a hidden solution, data files, submissions and finals."""
