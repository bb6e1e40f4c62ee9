"""What each law does to the next token, in numpy."""
