"""Runs a program on NumPy arrays, at any stage, and traps on what its C must never do.

It traps on
  - a load or store outside its array, wherever the C would compute it;
  - memory that was never written, or an integer outside its span, once that matters (taint.py);
  - a result with an element that was not written;
  - a read of a streamed input outside its window;
  - a map whose iterations touch one element, of which one writes it;
  - an integer division by 0 that the C would not guard, and a loop's step that is not positive.
"""

from .calls import Call, Outcome
from .execution import NotInterpretable, interpret
from .lanes import Target
from .taint import Trap

__all__ = ["Call", "NotInterpretable", "Outcome", "Target", "Trap", "interpret"]
