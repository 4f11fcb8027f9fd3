"""Brings the symbols of a forward block back into scope, for its reverse."""

from collections.abc import Iterable, Iterator, Sequence, Set

from ..ir.algebra import load
from ..ir.cost import is_slow
from ..ir.nodes import Array, Expr, walk
from ..ir.statements import Block, Let, Statement, Store
from ..ir.traversal import reads, results, writes, written_arrays
from .computation import Item
from .slots import Site


class Symbols:
    """One is computed again if that is cheap and what it reads is still there, and else saved.

    `blocks` has the forward code of each step, and `given` are defined before the first. Reading a
    `costly` array would keep the whole history of a row, for the sake of one element."""

    def __init__(
        self,
        site: Site,
        given: Iterable[Expr],
        blocks: Sequence[Block] = (),
        costly: Set[Array] = frozenset(),
    ) -> None:
        self._site, self._costly, self._written = site, costly, list(map(written_arrays, blocks))
        self._places = dict.fromkeys(given, -1)
        self._places |= {n: k for k, block in enumerate(blocks) for s in block for n in results(s)}
        self._values = {s.symbol: s.value for block in blocks for s in block if isinstance(s, Let)}
        self.saves: list[Statement] = []  # for the end of the forward block

    def _can_recompute(self, name: Expr, place: int) -> bool:
        value, own = self._values.get(name), self._places[name]
        if value is None or any(is_slow(e) or e.op == "detached" for e in walk([value])):
            return False
        between = self._written[min(own, place) : max(own + 1, place)]
        return all(value.free.isdisjoint(arrays) for arrays in (self._costly, *between))

    def restored(self, needed: Set[Item], place: int) -> Iterator[Statement]:
        """With memory as it was before the step in this place."""
        names = [item for item in needed if isinstance(item, Expr) and item in self._places]
        for name in sorted(names, key=lambda each: (self._places[each], each.serial)):
            if name not in self._places:
                continue
            can_recompute = self._can_recompute(name, place)
            del self._places[name]
            if can_recompute:
                yield from self.restored(self._values[name].free, place)
                yield Let(name, self._values[name])
            else:
                slot = self._site.slot(f"{name.label or 'value'}_tape", name.dtype)
                self.saves += *slot.before_saving, Store(slot.array, slot.at(), name)
                yield from (*slot.before_loading, Let(name, load(slot.array, slot.at())))

    def before(self, block: Sequence[Statement], place: int) -> Block:
        """The statements, after what they need."""
        return *self.restored(reads(block) - writes(block), place), *block
