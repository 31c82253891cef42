"""The standalone site. It is installed as `brierpatch_site`, so imports in here are relative."""
