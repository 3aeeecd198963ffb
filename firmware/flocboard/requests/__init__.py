"""What a person can ask of the board, over USB, Modbus or the panel.

A request checks everything first, so a refusal changes nothing. Then it takes a control step, so
the change is at the pins and in the status by the time that it is acknowledged.
"""
