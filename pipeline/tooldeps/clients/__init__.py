"""Clients of outside services, which sources, matchers and invokers share."""
