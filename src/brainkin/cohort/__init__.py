"""From tables as researchers save them to a checked list of people."""
