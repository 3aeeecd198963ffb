"""Learn the dose from jar tests. It is pure arithmetic: docs/engineer/learning.md explains it."""
