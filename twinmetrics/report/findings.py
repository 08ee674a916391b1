"""Everything that a report says, before it is laid out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..predictions import Predictions
from ..wording import natural_order
from . import many_classes, two_classes
from .models import Model
from .notes import cautions
from .options import Options, refuse_idle_flags
from .requirements import Requirement


class Findings(NamedTuple):
    data: Predictions
    options: Options
    models: list[Model]
    comparisons: list[dict[str, Any]]
    groups: dict[str, Any]  # each has "rows" and "models"
    checks: list[dict[str, Any]]  # each requirement on each model
    notes: list[str]

    def for_json(self) -> dict[str, Any]:
        data = self.data
        return {
            "source": data.source,
            "rows": data.rows,
            "dropped": data.dropped,
            "label": data.label,
            "positive": data.positive,
            "weight": data.weight,
            "by": data.by,
            "backend": data.backend.__name__.rpartition(".")[2],
            "level": self.options.level,
            "prevalence": self.options.prevalence,
            "bootstrap": self.options.rounds,
            "models": _without_curves(self.models),
            "comparisons": self.comparisons,
            "groups": {
                name: {**group, "models": _without_curves(group["models"])}
                for name, group in self.groups.items()
            },
            "requirements": self.checks,
            "notes": self.notes,
        }


def measure(data: Predictions, options: Options, required: Sequence[Requirement]) -> Findings:
    refuse_idle_flags(options, data)
    kind = many_classes if data.positive is None else two_classes
    models = kind.pooled_models(data, options)
    groups = kind.grouped_models(data, options, models) if data.by else {}
    # DeLong's test, like his interval, needs unweighted rows and two of each class.
    can_compare = data.weight is None and models[0].get("roc_auc_interval")
    comparisons = two_classes.comparisons(data, options.level) if can_compare else []
    return Findings(
        data,
        options,
        models,
        comparisons,
        {name: groups[name] for name in sorted(groups, key=natural_order)},
        [requirement.check(model) for requirement in required for model in models],
        list(cautions(data, options, models, comparisons)),
    )


def _without_curves(models: list[Model]) -> list[Model]:
    return [{key: value for key, value in model.items() if key != "curve"} for model in models]
