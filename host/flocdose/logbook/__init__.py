"""A board's logs, read into rows."""
