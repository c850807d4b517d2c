"""English words that say nothing about a subject. A full match needs them like any other, but ranking skips them."""

_WORDS = """
a about after again against ago all also am an and any anybody anyone anything are aren around as at be because been
before being between both but by can cannot could couldn d did didn discussed discussion do does doesn doing don done
during each else even ever for from had has hasn have haven having he her here him his how i if in into is isn it its
just ll m may me might must my nor not of on once onto or our ours over own re really remember s said she should
shouldn so some somebody someone something still such t than that the their them then there these they thing this
those though through to too until up upon us ve very was wasn we were weren what when where whether which while who
whom whose why will with won would wouldn yet you your
"""
STOPWORDS = frozenset(_WORDS.split())
