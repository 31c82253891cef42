"""What a result is about: questions, or a test set's solution. `base.Subject` is the interface of both."""
