"""Sort orders, and the keys that PyIceberg's transforms give rows in them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

from columns import Columns, Json, Leaf, Row
from files import iceberg_type
from pyiceberg.transforms import parse_transform
from values import is_nan, transforms

Z_ORDER = "serac.maintenance.compact.z-order"


@cache
def transform_of(transform: str, kind: str) -> Callable[[Any], Any]:
    return parse_transform(transform).transform(iceberg_type(kind))


def transformed(transform: str, kind: str | None, value: Any) -> Any:
    if value is None or kind is None or transform == "void":
        return None
    return transform_of(transform, kind)(value)


@dataclass(frozen=True)
class Descending:
    value: Any

    def __lt__(self, other: "Descending") -> bool:
        return other.value < self.value


@dataclass(frozen=True)
class Term:
    leaf: Leaf
    transform: str
    direction: str
    nulls: str

    @classmethod
    def random(cls, dice: Random, leaf: Leaf, transform: str | None = None) -> "Term":
        transform = transform or dice.choice(sorted(set(transforms(leaf.kind))))
        return cls(leaf, transform, dice.choice(["asc", "desc"]), dice.choice(["nulls-first", "nulls-last"]))

    def json(self) -> Json:
        ways = {"direction": self.direction, "null-order": self.nulls}
        return {"source-id": self.leaf.id, "transform": self.transform, **ways}

    def key(self, value: Any) -> tuple[Any, ...]:
        """By the specification, -0.0 is less than 0.0, and NaN is greater than infinity."""
        value = transformed(self.transform, self.leaf.kind, value)
        if value is None:
            return (-1,) if self.nulls == "nulls-first" else (1,)
        if isinstance(value, float):
            value = (math.inf, 2) if is_nan(value) else (value, math.copysign(1, value))
        return 0, value if self.direction == "asc" else Descending(value)


def random_order(dice: Random, columns: Columns) -> list[Term]:
    return [Term.random(dice, leaf) for leaf in dice.sample(columns.leaves(), min(len(columns.leaves()), 3))]


def check_sorted(order: list[Term], columns: Columns, files: list[list[Row]]) -> None:
    """Takes the rows of the files that one run wrote in one partition. Two files may share their end's key."""
    keys = [[[term.key(columns.value(row, term.leaf)) for term in order] for row in rows] for rows in files]
    for of_file in keys:
        assert of_file == sorted(of_file), f"a file is not sorted by {order}"
    ends = [key for pair in sorted((of_file[0], of_file[-1]) for of_file in keys) for key in pair]
    assert ends == sorted(ends), f"files that are sorted by {order} overlap"
