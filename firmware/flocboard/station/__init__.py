"""The running controller together with what it stores and the devices that it drives."""
