"""What the host and the board agree on. The modules that hold only types are not installed."""
