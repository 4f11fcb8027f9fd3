"""Which inputs a check of values runs on, and whether each result has had enough of them."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice, takewhile

from opsmith.devtools.kernels import Results
from opsmith.devtools.samples import ORDINARY, WIDE, Batch, Sampler
from opsmith.devtools.search import Search, telling_results

Unusual = Callable[[Sampler], Iterator[Batch]]

_ENOUGH_SAMPLES = 12  # for each result
_SEARCHED_BATCHES = 8


def _extreme_batches(sampler: Sampler) -> Iterator[Batch]:
    yield from sampler.batches(WIDE, 2 if sampler.rank else 1)
    yield from sampler.special_batches()


class Coverage:
    """Gives the batches of one check, and searches for more while a result has had too few."""

    def __init__(self, search: Search, unusual: Unusual = _extreme_batches) -> None:
        self.search, self._unusual = search, unusual
        self.counts: Counter[int] = Counter()  # of the samples that told of each result

    def _lacking(self, enough: int) -> set[int]:
        signature = self.search.op.signature
        count = len(signature.results) + len(signature.updates)
        return {k for k in range(count) if self.counts[k] < enough}

    @property
    def has_gap(self) -> bool:
        return bool(self._lacking(1))

    def _fills_gap(self, sample: Batch, results: Results) -> set[int]:
        return telling_results(sample, results) & self._lacking(_ENOUGH_SAMPLES)

    def batches(self) -> Iterator[Batch]:
        """Once the time is up, only as many as give each result a check."""
        return takewhile(lambda _: self.has_gap or not self.search.is_late, self._batches())

    def _batches(self) -> Iterator[Batch]:
        sampler = self.search.usual_sampler()
        yield from sampler.example_batches()
        yield from sampler.batches(ORDINARY, 2)
        yield from self._unusual(sampler)
        yield from (batch.only([0]) for batch in self.search.at_thresholds())
        found = islice(self.search.batches(self._fills_gap), _SEARCHED_BATCHES)
        while self._lacking(_ENOUGH_SAMPLES) and (batch := next(found, None)):
            yield batch
