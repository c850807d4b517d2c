"""The archive that `serve --demo` shows: an invented project, written in the real mail formats."""
