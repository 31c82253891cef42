"""Files as tables of text, and the one CSV writer. It knows no tournament."""
