"""The biomarker study: from table columns to features, and the paper's ranking of their subsets."""
