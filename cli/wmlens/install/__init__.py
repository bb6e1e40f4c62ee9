"""Setting up the user's desktop, browsers and editor."""
