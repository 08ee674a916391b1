"""The third step of reading predictions: the classes that the labels seen stand for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from refimpl.cells import is_number, to_number, without_point_zero
from refimpl.classes import LISTED_LABELS
from refimpl.errors import brief
from refimpl.layout import listed, matching_columns
from refimpl.multiclass import MOST_CLASSES

from .plan import Plan
from .table import Place

_IMPLIED = (  # positive, negative
    *(("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"), ("y", "n")),
    *(("pos", "neg"), ("positive", "negative")),
)

# For each column of labels, the true ones first: each spelling, and the place where it first is.
Seen = dict[str, dict[str, Place]]
# Counts the rows of each spelling, which only a refusal needs.
Sizes = Callable[[], Counter[str]]


class Classes(NamedTuple):
    positive: str | None  # None for many classes
    negative: str | None
    spelling: dict[str, str]  # the class of each spelling seen
    columns: dict[str, str]  # the column that scores each class, with --class-scores


def merge_seen(parts: Iterable[Seen]) -> Seen:
    """What several parts have seen, given in the order of their files."""
    merged: Seen = {}
    for seen in parts:
        for column, places in seen.items():
            for label, place in places.items():
                merged.setdefault(column, {}).setdefault(label, place)
    return merged


def is_hopeless(plan: Plan, seen: Seen) -> bool:
    """Whether there are so many labels already that reading on would only waste time."""
    most = 10 * LISTED_LABELS if _must_be_binary(plan) else 2 * MOST_CLASSES
    return any(
        len(places) > most and len(set(map(_folded, places))) > most for places in seen.values()
    )


def decide_classes(plan: Plan, seen: Seen, sizes: Sizes) -> Classes:
    _refuse_scores_as_labels(plan, seen)
    synonyms = _synonyms(plan, seen)
    places: dict[str, Place] = {}
    for column in plan.label_columns:
        for label, place in seen[column].items():
            places.setdefault(synonyms.get(label, label), place)
    if _must_be_binary(plan) or not (plan.class_scores or len(set(map(_folded, places))) > 2):
        classes = _two_classes(plan.positive, places, sizes)
    else:
        classes = _many_classes(plan, places)
    classes.spelling.update({label: classes.spelling[same] for label, same in synonyms.items()})
    if classes.positive is None:
        _refuse_unrelated_predictions(plan, seen, classes.spelling)
    return classes


def _implied_pair(labels: Iterable[str]) -> tuple[str, str] | None:
    folded = set(map(_folded, labels))
    return next((pair for pair in _IMPLIED if folded <= set(pair)), None)


def _synonyms(plan: Plan, seen: Seen) -> dict[str, str]:
    """Predictions in the words of the truth, where one has true/false, say, and the other 1/0."""
    truth, synonyms = _implied_pair(seen[plan.label]), {}
    for column in plan.predicted:
        pair = _implied_pair(seen[column])
        if truth and pair and truth[0] != pair[0]:
            synonyms.update({label: truth[pair.index(_folded(label))] for label in seen[column]})
    return synonyms


def _refuse_unrelated_predictions(plan: Plan, seen: Seen, spelling: dict[str, str]) -> None:
    true = [spelling[label] for label in seen[plan.label]]
    for column in plan.predicted:
        predicted = [spelling[label] for label in seen[column]]
        if set(true).isdisjoint(predicted):
            raise ValueError(
                f"column {brief(column)} predicts {listed(predicted, LISTED_LABELS)}, but the "
                f"true labels are {listed(true, LISTED_LABELS)}; spell the classes alike"
            )


def _must_be_binary(plan: Plan) -> bool:
    return bool(plan.scores) or plan.positive is not None


def _exact(label: str) -> str:
    """1, 1.0, +1 and 1.000e+00 are one label. 01 and 1.10 may be codes, and stay as they are."""
    if "e+" in label.lower() and is_number(label) and to_number(label, exact=False).is_integer():
        return str(int(to_number(label, exact=False)))
    whole = without_point_zero(label[1:] if label[:1] == "+" and is_number(label) else label)
    return "0" if whole == "-0" else whole


def _folded(label: str) -> str:
    return _exact(label).casefold()


def _spellings(labels: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    """For each label, the first that means the same."""
    first: dict[str, str] = {}
    return {label: first.setdefault(key(label), label) for label in labels}


def _refuse_scores_as_labels(plan: Plan, seen: Seen) -> None:
    for column in plan.predicted:
        for label, place in seen[column].items():
            is_fraction = is_number(label, "either") and to_number(label, "either", False) % 1 > 0
            if is_fraction and label not in seen[plan.label]:
                problem = f"{brief(label)} is a score, not a predicted label"
                raise ValueError(f"{place}: {problem}; name this column with --score")


def _two_classes(asked: str | None, places: dict[str, Place], sizes: Sizes) -> Classes:
    exact = set(map(_exact, places))
    key = _exact if asked is not None and len(exact) == 2 and _exact(asked) in exact else _folded
    spelling = _spellings(places, key)
    classes = {key(label): label for label in spelling.values()}
    found = listed(list(classes.values()), LISTED_LABELS)

    pairs = [pair for pair in _IMPLIED if asked is None or key(asked) in pair]
    pair = max(pairs, key=lambda pair: len(classes.keys() & pair), default=("", ""))
    if len(classes) > 2:
        rows: Counter[str] = Counter()
        for label, size in sizes().items():
            rows[key(label)] += size
        # A class that was named stays, as does a usual pair. Of the rest, the rarer are odd.
        sure = [*filter(None, [asked and key(asked)]), *pair * (set(pair) <= classes.keys())]
        rank = {name: (name not in sure, -rows[name], name not in pair) for name in classes}
        _, second, third, *_ = sorted(classes, key=rank.__getitem__)
        if rank[second] == rank[third]:  # then the odd one out may well be that one
            found += f"; {brief(classes[second])} is first on {places[classes[second]].line}"
        third = classes[third]
        raise ValueError(
            f"{places[third]}: {brief(third)} is a third label, where two classes are needed "
            f"(the labels are {found}); for many classes use --class-scores or --predicted"
        )
    is_usual_pair = classes.keys() <= set(pair)
    if asked is None and not is_usual_pair:
        raise ValueError(f"the labels are {found}: say which is positive with --positive")
    positive = pair[0] if asked is None else asked
    if key(positive) not in classes and len(classes) == 2:
        raise ValueError(f"--positive {brief(asked)} is not among the labels, which are {found}")
    positive = classes.pop(key(positive), positive)
    return Classes(positive, next(iter(classes.values()), None), spelling, {})


def any_classes(places: dict[str, Place]) -> dict[str, str]:
    """The class of each spelling, where no class is positive. Two classes may vary in case."""
    is_binary = len(set(map(_folded, places))) == 2
    spelling = _spellings(places, _folded if is_binary else _exact)
    classes = list(dict.fromkeys(spelling.values()))
    if len(classes) > MOST_CLASSES:
        raise ValueError(
            f"{places[classes[MOST_CLASSES]]}: more than the limit of {MOST_CLASSES:,} classes; "
            "is this a column of identifiers or scores?"
        )
    return spelling


def _many_classes(plan: Plan, places: dict[str, Place]) -> Classes:
    spelling = any_classes(places)
    classes = list(dict.fromkeys(spelling.values()))
    columns = _match_columns(plan.class_scores, classes, places) if plan.class_scores else {}
    return Classes(None, None, spelling, columns)


def _match_columns(
    columns: tuple[str, ...], classes: list[str], places: dict[str, Place]
) -> dict[str, str]:
    """A column scores the class that it is named after, perhaps behind a prefix such as prob_."""
    prefix = ""
    for length, letter in enumerate(columns[0][:-1], 1):
        if letter in "_.-: " and all(name.startswith(columns[0][:length]) for name in columns):
            prefix = columns[0][:length]
    failures = []
    for start in range(len(prefix) + 1):
        names = [_exact(name[start:]) for name in columns]
        owners: dict[int, str] = {}
        for label in sorted(classes, key=lambda label: _exact(label) not in names):
            matches = matching_columns(names, _exact(label))
            if len(matches) == 1:
                owners.setdefault(matches[0], label)
        if len(owners) == len(classes):
            return {owners.get(c, names[c]): name for c, name in enumerate(columns)}
        failures.append([label for label in classes if label not in owners.values()])
    label = min(failures, key=len)[0]
    raise ValueError(
        f"{places[label]}: no column of --class-scores is named after the label {brief(label)} "
        f"(the columns are {listed(columns)}; the labels are {listed(classes, LISTED_LABELS)})"
    )
