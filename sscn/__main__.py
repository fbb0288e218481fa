"""For `python -m sscn` and `torchrun -m sscn`."""

from sscn.cli.main import main

main()
