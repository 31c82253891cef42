"""Taking forecasts, and which of them stand."""
