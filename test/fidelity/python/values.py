"""Iceberg's primitive types and their awkward values. Times are counts of days or microseconds."""

import math
import re
import struct
import sys
from datetime import datetime, timedelta
from decimal import Context, Decimal, setcontext
from functools import cache
from random import Random
from typing import Any
from uuid import UUID

setcontext(Context(prec=60))

DAY = 86_400_000_000
EPOCH = datetime(1970, 1, 1)
FIRST_DAY, LAST_DAY = -719_162, 2_932_896  # in the years 1 and 9999
FLOATS = ("float", "double")
PRIMITIVES = [
    *["boolean", "int", "long", "float", "double", "decimal(9, 2)", "decimal(18, 0)", "decimal(38, 10)"],
    *["date", "time", "timestamp", "timestamptz", "string", "string", "uuid", "fixed[3]", "fixed[16]", "binary"],
]
PROMOTIONS = {"int": "long", "float": "double", "decimal(9, 2)": "decimal(20, 2)", "decimal(18, 0)": "decimal(38, 0)"}


def narrow(number: float) -> float:
    return struct.unpack("f", struct.pack("f", number))[0]


def numbers_in(kind: str) -> list[int]:
    return [int(n) for n in re.findall(r"\d+", kind)]


def family(kind: str) -> str:
    return re.split(r"[(\[]", kind)[0]


@cache
def edges(kind: str) -> list[Any]:
    """Those of text are around the 16 characters that bounds keep, and past the 4,096 bytes that Parquet's do."""
    special = [0.0, -0.0, math.nan, math.inf, -math.inf, 1.0, -1.5]
    match family(kind):
        case "boolean":
            return [False, True]
        case "int":
            return [0, -1, 1, 7, 2**24 + 1, 2**31 - 1, -(2**31)]
        case "long":
            return [0, -1, 7, 2**31, 2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63)]
        case "float":
            return special + [narrow(n) for n in (0.1, 3.4028234e38, -3.4028234e38, 1e-45)]
        case "double":
            return special + [0.1, sys.float_info.max, -sys.float_info.max, 5e-324]
        case "decimal":
            precision, scale = numbers_in(kind)
            most = 10**precision - 1
            return [Decimal(n).scaleb(-scale) for n in (0, 1, -1, 127, 128, -128, -129, most // 7, most, -most)]
        case "date":
            return [0, -1, 1, -365, 19_782, FIRST_DAY, LAST_DAY]
        case "time":
            return [0, 1, DAY // 2, DAY - 1]
        case "timestamp" | "timestamptz":
            return [0, -1, 1, -DAY, 1_709_208_000_000_001, FIRST_DAY * DAY, (LAST_DAY + 1) * DAY - 1]
        case "string":
            long = ["z" * 16, "z" * 17, "a" * 15 + "\ud7ff" * 2, "\U0010ffff" * 17, "😀" * 20, "y" * 5000]
            return ["", "", "", "a", "ab", "CH", " ", "\0", "null", "é/=%", "\uffee", "😀", *long]
        case "uuid":
            halves = [0, 1, 2**63 - 1, 2**63, 2**64 - 1]
            return [UUID(int=high << 64 | low).bytes for high in halves for low in halves]
        case "fixed":
            return [bytes([n]) * numbers_in(kind)[0] for n in (0, 1, 0x7F, 0x80, 0xFF)]
    return [b"", b"", b"", b"\0", b"\x01\x02", b"\x7f", b"\x80", b"\xff" * 17, b"\x01" + b"\xff" * 17, b"\x02" * 5000]


def is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def finite(dice: Random, kind: str) -> Any:
    """A value that JSON can spell."""
    return dice.choice([v for v in edges(kind) if not isinstance(v, float) or math.isfinite(v)])


def spell(kind: str, value: Any) -> Any:
    """The specification's JSON for a single value."""
    match family(kind):
        case "decimal":
            return f"{value:f}"
        case "date":
            return (EPOCH + timedelta(days=value)).date().isoformat()
        case "time":
            return (EPOCH + timedelta(microseconds=value)).time().isoformat("microseconds")
        case "timestamp" | "timestamptz":
            zone = "+00:00" if kind == "timestamptz" else ""
            return (EPOCH + timedelta(microseconds=value)).isoformat(timespec="microseconds") + zone
        case "uuid":
            return str(UUID(bytes=value))
        case "fixed" | "binary":
            return value.hex().upper()
    return value


def transforms(kind: str) -> list[str]:
    name = family(kind)
    if name == "fixed":  # Java reads no partition of that type, so those are rare.
        return ["identity", "bucket[3]", "bucket[16]", "bucket[2]"]
    all_ = ["identity", "identity", "identity", "identity", "void"]
    if name not in ("boolean", *FLOATS):
        all_ += ["bucket[3]"]
    if name in ("int", "long", "decimal", "string", "binary"):
        all_ += ["truncate[2]", "truncate[10]"]
    if name in ("date", "timestamp", "timestamptz"):
        all_ += ["year", "month", "day"]
    if name in ("timestamp", "timestamptz"):
        all_ += ["hour"]
    return all_


def fits(kind: str, value: Any) -> bool:
    """Truncating the least value of a type leaves the type."""
    match family(kind):
        case "int":
            return value >= -(2**31)
        case "long":
            return value >= -(2**63)
        case "decimal":
            return len(value.as_tuple().digits) <= numbers_in(kind)[0]
    return True
