"""The crowd's forecast on a site. It reads no private outcome, so it gives none away."""
