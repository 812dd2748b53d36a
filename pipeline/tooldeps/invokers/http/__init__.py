"""Calling the operations of an OpenAPI spec or a Google discovery document."""
