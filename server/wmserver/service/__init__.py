"""The one way in which a document is checked for the command, the daemon and a shared server."""
