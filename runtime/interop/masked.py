"""NumPy's masked arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opsmith.runtime.interop.calls import Call, as_tuple
from opsmith.runtime.interop.planner import plan


def refuse_rows(call: Call) -> None:
    if not call.is_elementwise:
        raise TypeError(
            f"{call.name}: an op on rows takes no masked array, since it would read the masked"
            " elements; pass x.filled(value) or x.compressed()"
        )


def apply(call: Call, arrays: Sequence[Any]) -> tuple[Any, ...]:
    refuse_rows(call)
    data = [np.ma.getdata(array, subok=False) for array in arrays]
    mask = np.zeros(plan(call, data).results[0].shape, bool)
    for array in arrays:
        mask |= np.ma.getmask(array)
    may_fail = "may_fail" in call.entry["flags"] and mask.any()
    results = _apply_where(call, data, ~mask) if may_fail else as_tuple(call(*data))
    model = next(array for array in arrays if isinstance(array, np.ma.MaskedArray))
    return tuple(_masked_like(model, result, mask) for result in results)


def _apply_where(call: Call, data: Sequence[Any], chosen: Any) -> tuple[Any, ...]:
    """Whatever lies under the mask must not fail an `assert`."""
    parts = as_tuple(call(*(np.broadcast_to(x, chosen.shape)[chosen] for x in data)))
    results = tuple(np.zeros(chosen.shape, part.dtype) for part in parts)
    for result, part in zip(results, parts):
        result[chosen] = part
    return results


def _masked_like(model: Any, data: Any, mask: Any) -> Any:
    keeps_fill = model.dtype == data.dtype and model is not np.ma.masked
    fill_value = model.fill_value if keeps_fill else None
    return np.ma.MaskedArray(data, mask.copy(), fill_value=fill_value, hard_mask=model.hardmask)
