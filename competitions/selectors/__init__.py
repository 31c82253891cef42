"""Every read, including who may see what."""
