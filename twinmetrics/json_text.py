"""Results as strict JSON: NaN is null, and the infinities are "inf" and "-inf"."""

from __future__ import annotations

import json
import math
from typing import Any


def to_json(result: Any, indent: int | None = 2) -> str:
    return json.dumps(_jsonable(result), indent=indent, allow_nan=False)


def _jsonable(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        if set(map(type, value)) <= {int, str}:  # such as a row of a large confusion matrix
            return value
        return [_jsonable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
