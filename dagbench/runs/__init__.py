"""Planning, running and recording fits."""
