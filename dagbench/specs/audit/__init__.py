"""The folder that is put on the PYTHONPATH of the processes that a fit starts."""
