"""From a run's config to its weights. Start from `loop.train`."""
