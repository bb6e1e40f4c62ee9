"""Options and arguments that several commands have, and the files that they name."""
