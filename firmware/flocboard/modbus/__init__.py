"""Modbus RTU: its frames, and the registers that the board serves."""
