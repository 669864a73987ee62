"""From a config to a study's checked inputs, with every problem listed at once."""
