"""The serial client and the installer."""
