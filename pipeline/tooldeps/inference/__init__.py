"""Working out, from a catalog alone, what each tool needs and which tools yield it."""
