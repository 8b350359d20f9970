"""Python runs this at the start of each of the local server's processes, but not of its jobs."""

import gc

# Galaxy makes millions of lasting objects as it starts, and by default Python searches them all again and again.
gc.set_threshold(200_000)
