"""Work outside a request: runs and their leases, and the sweep."""
