"""Mail text as plain text: what may be shown of it, and which parts its author wrote."""
