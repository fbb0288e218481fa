"""Configs, training, evaluation, the run store, the job queue and the benchmark."""
