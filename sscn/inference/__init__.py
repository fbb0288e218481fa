"""From a sample to labels: the preprocessing that training shares, checkpoints, and the `Segmenter`."""
