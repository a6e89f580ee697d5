"""The side of `check` that stays outside the script: starting it, and making one outcome of what it left."""
