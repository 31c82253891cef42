"""Mail and webhooks. Other features declare their notices and events, and this one sends them."""
