"""What a call returned: whether it failed, its values, its pages and its records."""
