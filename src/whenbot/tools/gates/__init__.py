"""Wake gates: each decides, with no model, whether a schedule's work runs.

What is slow to import or to run is imported and run in a thread, so that no fixed message waits for it.
"""

from whenbot.tools.gates.checking import check, check_gate
from whenbot.tools.gates.verdicts import GateBroken, Verdict
from whenbot.tools.gates.watching import Watching

__all__ = ["GateBroken", "Verdict", "Watching", "check", "check_gate"]
