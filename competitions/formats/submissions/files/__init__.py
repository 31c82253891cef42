"""Reading a solution and a submission, and searching data for targets."""
