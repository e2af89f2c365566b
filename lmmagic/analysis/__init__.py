"""What can be learnt from a fitted regression. Each module computes one kind of result."""
