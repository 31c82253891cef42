"""The outbox, and the notices and invitations that go through it."""
