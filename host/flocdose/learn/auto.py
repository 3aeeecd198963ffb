"""The default method."""

from flocdose.learn.linear import fit

__all__ = ["fit"]
