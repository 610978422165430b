"""How relevant each text is to a seed: the paper's formulas, and the staged ranker that improves on them."""
