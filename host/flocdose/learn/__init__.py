"""Fit, choose, validate and compare models."""
