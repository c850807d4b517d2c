"""Pure functions from an original's bytes to observations. No Django, no clock."""
