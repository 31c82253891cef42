"""Telling other services what entrants can already see."""
