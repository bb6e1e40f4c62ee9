"""What lets a tab's work survive a reload without touching a disk.

The page encrypts its work and leaves it here, in memory. The key stays in the tab, so the server cannot read a
parcel, and the key, which a browser may write to disk, opens nothing once the parcel has gone.
"""

from cachetools import TTLCache

from wmcore.text.limits import MEGABYTE

LARGEST_PARCEL = 100 * MEGABYTE
_ALL_PARCELS = 400 * MEGABYTE
_OVERHEAD = 1_000
_HOURS = 8


def parcel_store() -> TTLCache[str, bytes]:
    """When it is full, the parcel that has gone unused for longest makes room. Its tab can leave it again."""
    return TTLCache(_ALL_PARCELS, _HOURS * 3600, getsizeof=lambda parcel: len(parcel) + _OVERHEAD)
