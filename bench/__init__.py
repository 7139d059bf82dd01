"""labport's speed and memory targets, as ratios to a peer in the same run."""
