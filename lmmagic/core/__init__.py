"""Least squares on arrays: reduce the rows once, then build and solve any design on few rows."""
