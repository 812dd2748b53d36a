"""Tools as the schemas that providers take."""
