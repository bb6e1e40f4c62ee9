"""The daemon for other people: members, their limits, and what they are told."""
