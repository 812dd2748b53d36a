"""A plan is data: which calls to make, and where each input comes from."""
