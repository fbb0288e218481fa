"""The parts of the Dilation page: its settings, and the player that shows a film in the browser."""
