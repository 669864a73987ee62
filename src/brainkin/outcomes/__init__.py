"""What a study predicts. Everything that depends on that asks an `Outcome`."""
