"""Telling other services what entrants can already see. No other feature knows of them."""
