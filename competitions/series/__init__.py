"""Series: one table across several tournaments."""
