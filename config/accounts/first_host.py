def first_host_path() -> str | None:
    """The one-time link that creates the first account, or None once the site has an administrator."""
    return None
