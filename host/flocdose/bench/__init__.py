"""The firmware on simulated hardware: the simulator, replay and scenarios."""
