"""Pure functions from an original's bytes to observations. No Django, no clock."""

# Raise this when a change makes stored originals yield something else: `status` then advises `rebuild`.
PARSER_VERSION = 6
