"""Times lmmagic beside its peers: python -m tests.benchmarks. No test imports this."""
