"""What real calls showed, without their values: observed.json, and the evidence in it."""
