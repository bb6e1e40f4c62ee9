"""What the desktop icon runs, and its pictures. Installed icons name this package, so it must stay here."""
