"""The display and buttons on the cabinet: what they show, and their menu."""
