"""How a tournament looks elsewhere: its logo, its colour and the picture for its link."""
