"""JSON Schema: reading its dialects, and walking, merging and validating."""
