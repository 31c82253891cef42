"""Live rounds: a host steps through the questions on a big screen, and the phones in the room follow."""
