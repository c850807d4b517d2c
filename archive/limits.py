"""Limits on input. Each is set well above real use; docs/operations.md lists them."""

MIB = 1024 * 1024

MAIL_BYTES = 50 * MIB
PAGE_BYTES = 20 * MIB
HEADER_BYTES = 1 * MIB
MIME_DEPTH = 30
MIME_PARTS = 2000
HTML_DEPTH = 200

# A .tar.gz of .gz files is three levels.
ARCHIVE_DEPTH = 4
# Mail compresses 5 to 30 times. A member is refused once it is past this size and this ratio.
EXPANSION_FREE_BYTES = 256 * MIB
EXPANSION_RATIO = 200


def in_mib(size: int) -> str:
    return f"{size // MIB} MiB"
