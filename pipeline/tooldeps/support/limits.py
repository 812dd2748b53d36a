"""Bounds on what a source may hold. docs/sources.md lists them."""

# Low enough for a walker that spends several stack frames on each level.
MAX_NESTING = 128
MAX_REF_CHAIN = 64
MAX_REF_FILES = 10_000
MAX_MERGED_SCHEMAS = 10_000
MAX_ALIAS_VALUES = 2_000_000
MAX_PAGES = 10_000

TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
