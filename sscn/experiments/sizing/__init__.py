"""What a network will cost in FLOPs, memory and time, before it is trained."""
