"""R's expression syntax, shared by formulas, cells and hypotheses."""
