"""A script gate: wakes when a disk is nearly full, and says when it has room again.

Copy it into the `gates` folder of Whenbot's home. Its arguments are `path` (by default /) and `percent`, the share in
use from which the disk counts as nearly full (by default 90).
"""

import json
import shutil
import sys

MARGIN = 2  # points below the limit at which it is over, so that a disk that hovers there raises one alarm

given = json.load(sys.stdin)
path, limit = given["arguments"].get("path", "/"), float(given["arguments"].get("percent", 90))
disk = shutil.disk_usage(path)
used = 100 * disk.used / (disk.used + disk.free)  # as df counts: without what is reserved for root
stands = f"{used:.0f}% of `{path}` is in use, and {disk.free / 1e9:.1f} GB is free."

was_full = given["state"] == "full"
is_full = used >= (limit - MARGIN if was_full else limit)
# Nothing is posted after the first check, so a disk that is full already is left for the second to report.
if given["state"] is None:
    answer, findings, is_full = "skip", stands, False
elif is_full == was_full:
    answer, findings = "skip", stands
elif is_full:
    answer, findings = "wake", f"The disk is nearly full: {stands}"
else:
    answer, findings = "say", f"The disk has room again: {stands}"
print(json.dumps({"answer": answer, "findings": findings, "state": "full" if is_full else "fine"}))
