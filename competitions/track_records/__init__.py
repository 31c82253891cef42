"""A person's forecasts and places across tournaments, and the link that shares them."""
