"""The tests start over a thousand Pythons. Searching their imports for garbage would take a quarter of the time."""

import atexit
import gc

gc.set_threshold(50_000)
atexit.register(gc.freeze)
