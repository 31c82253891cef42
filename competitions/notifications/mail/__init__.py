"""Letters, and the notices, announcements and invitations that go as letters."""
