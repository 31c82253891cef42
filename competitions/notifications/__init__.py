"""What is due to be said, its words, and sending it by mail or webhook."""
