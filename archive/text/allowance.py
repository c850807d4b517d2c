"""Bounds on the work of one request. They count work and not time, so they give the same page on any machine."""

from collections.abc import Iterable
from dataclasses import dataclass

# Control characters, those that HTML escapes, and the first bytes in UTF-8 of those that `display.inert` replaces.
_REPLACED = bytes({*range(0x20), *b"\x7f<>&\"'\xc2\xe2\xef"} - {*b"\t\n"})
_AT_SIGNS = ("@", "%40", "&#", "&commat;")


@dataclass(slots=True)
class Allowance:
    left: int

    def take(self, amount: int) -> bool:
        """False if so much is not left. Then nothing is taken, so something smaller may still fit."""
        if amount > self.left:
            return False
        self.left -= amount
        return True

    def take_at_most(self, amount: int) -> int:
        taken = min(amount, self.left)
        self.left -= taken
        return taken

    def take_for(self, text: str, times: int = 1) -> bool:
        """What masking and showing it line by line costs, in plain characters."""
        if len(text) * times > self.left:
            return False
        data = text.encode(errors="replace")
        replaced = len(data) - len(data.translate(None, _REPLACED))
        addresses = sum(map(text.count, _AT_SIGNS))
        return self.take(times * (len(text) + 20 * replaced + 60 * text.count("\n") + 120 * addresses))


def fair_share(sizes: Iterable[int], total: int) -> int:
    """The size to which the largest have to be cut, so that all together are within `total`."""
    ascending = sorted(sizes)
    left = total
    for position, size in enumerate(ascending):
        if size > (share := left // (len(ascending) - position)):
            return share
        left -= size
    return total
