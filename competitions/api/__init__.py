"""The REST API: thin doors onto services and selectors, one file a resource."""
