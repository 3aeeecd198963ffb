"""The serial client: requests to a running board, and its port."""
