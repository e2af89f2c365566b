"""Codings of factors, and hypotheses to and from contrast matrices."""
