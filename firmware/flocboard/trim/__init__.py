"""The feedback trim's law, apart from the board. docs/engineer/trim.md explains it."""
