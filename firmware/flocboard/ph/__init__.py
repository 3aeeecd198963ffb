"""The law that holds the pH, apart from the board. docs/engineer/ph.md explains it."""
