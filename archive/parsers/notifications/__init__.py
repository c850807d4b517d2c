"""Mail from notifications@github.com, as a list or a person received it."""
