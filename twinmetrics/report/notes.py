"""What a reader must be told in order not to misread the numbers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..predictions import Predictions
from ..wording import short
from .models import Model
from .options import Options


def cautions(
    data: Predictions, options: Options, models: list[Model], comparisons: list[dict[str, Any]]
) -> Iterator[str]:
    scored = [model for model in models if model["score"]]
    if backwards := [model for model in scored if model["roc_auc"] < 0.5]:
        yield (
            f"The AUC of {names(backwards)} is below 0.5, which suggests reversed scores: "
            f"higher must mean more likely {short(data.positive)}. Check --positive."
        )
    chosen = [m for m in scored if m["threshold_rule"] not in ("given", "probability")]
    if chosen:
        yield "A threshold chosen on these rows will look better here than on new ones."
    if nobody := [m for m in chosen if m["confusion"].tp == m["confusion"].fp == 0]:
        yield f"For {names(nobody)}, no cut does better than to flag nobody."

    if data.weight and data.positive is not None and not options.rounds:
        yield "Weighted rows get intervals only from --bootstrap N with --weights-are."
    elif scored and (reason := scored[0]["undefined"].get("roc_auc_interval")):
        yield f"The AUC has no interval: {reason}."
    if len(scored) > 1 and not comparisons:
        need = "unweighted rows" if data.weight else "two rows of each class"
        yield f"The models are not compared, since DeLong's test needs {need}."
    if len(comparisons) > 1:
        yield f"The p-values are not adjusted for making {len(comparisons)} comparisons."


def names(models: list[Model]) -> str:
    return ", ".join(short(model["score"]) for model in models)
