"""The notebook side: the cell grammar, the magics and the live panel."""
