"""The items: their schema, their loader, and the built-in ones as files under `items/`."""
