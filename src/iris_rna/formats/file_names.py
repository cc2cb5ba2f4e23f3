"""The files of a result folder that several layers must know."""

# In an RNA's folder.
ENSEMBLE, COUNTS, REPORT = "ensemble.json", "counts.json", "report.html"
# In the run's.
SUMMARY, INDEX = "summary.tsv", "index.html"
COMPARISON, COMPARISON_PAGE = "comparison.json", "comparison.html"
CHANGES, SWITCH_CHANGES = "changes.tsv", "switch_changes.tsv"
OF_COMPARISON = (COMPARISON, COMPARISON_PAGE, CHANGES, SWITCH_CHANGES)
INTERACTIONS, INTERACTIONS_PAGE = "interactions.json", "interactions.html"
INTERACTION_TABLE, INTERACTION_TRACK = "interactions.tsv", "interactions.bedpe"
RNA_PAIRS = "rna_pairs.tsv"
OF_INTERACTIONS = (INTERACTIONS, INTERACTIONS_PAGE, INTERACTION_TABLE, INTERACTION_TRACK, RNA_PAIRS)
