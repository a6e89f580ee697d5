"""Runs code where it can be watched: in this process, as a checked script, or contained in a worker."""
