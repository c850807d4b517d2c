"""Pure functions from all the copies of an item, in any order, to the item."""
