"""The C that follows from the dtype table alone."""

from typing import get_args

from ..dtypes import DTYPES, Kind, can_cast, promote
from ..templating import render


def render_dtypes_header() -> str:
    dtypes = list(DTYPES.values())
    return render(
        "dtypes.h.j2",
        dtypes=dtypes,
        kinds=get_args(Kind),
        promotions=[[f"{dtypes.index(promote(a, b)):2}" for b in dtypes] for a in dtypes],
        safe_casts=[[int(can_cast(a, b)) for b in dtypes] for a in dtypes],
    )
