"""Time our engine beside spconv, and the whole jobs around it."""
