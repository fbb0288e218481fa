"""The `sscn` command. Heavy imports stay inside the commands, so that `--help` appears at once."""
