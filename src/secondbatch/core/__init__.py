"""Events, findings and source locations: the words that every other package shares."""
