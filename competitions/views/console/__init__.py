"""The host console."""
