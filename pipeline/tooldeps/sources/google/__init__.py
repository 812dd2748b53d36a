"""Google discovery documents."""
