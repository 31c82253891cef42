"""Rules that must hold on every page and endpoint, found by walking the URL conf."""
