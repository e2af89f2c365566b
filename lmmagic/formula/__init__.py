"""From a formula and data to terms and a model frame. The only importer of patsy."""
