"""Making sure, before a write, that its id names the record that was picked."""
