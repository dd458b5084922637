"""The structure that an ensemble shows: its clusters, their number, and the levels above and below.

docs/default-method.md states the method in full. `choice.py` runs its steps in order.
"""

from .choice import Choice, choose
from .communities import choose_for
from .levels import Hierarchy
from .ranking import alternatives

__all__ = ["Choice", "Hierarchy", "alternatives", "choose", "choose_for"]
