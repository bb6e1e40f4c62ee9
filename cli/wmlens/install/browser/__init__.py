"""Assembling the browser extension, and registering its host with browsers."""
