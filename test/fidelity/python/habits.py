"""What some writers do differently. A random table has a few of these habits."""

from enum import StrEnum


class Habit(StrEnum):
    NULLABLE_AVRO = "required Avro fields are nullable"  # DuckDB 1.4
    NO_CONTENT = "manifests have no content header"  # ClickHouse
    WRONG_CONTENT = "delete manifests say that they hold data"  # DuckDB 1.5.2
    FOREIGN_NAMES = "partition names are not ASCII"
    OTHER_ENCODINGS = "Parquet has other encodings"
    NO_IDENTITY_COLUMNS = "files lack their identity partition's columns"  # Hive
    UNTRUE_STATISTICS = "statistics cannot be true"
