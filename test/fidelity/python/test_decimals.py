from decimal import Decimal

import pyarrow as pa
from pyiceberg.catalog import load_catalog
from server import EAGER, URI, command


def test_a_table_with_two_decimal_partition_fields_keeps_its_rows() -> None:
    rows = pa.table({"a": [Decimal("1.5"), Decimal("-1.5")], "b": [Decimal("100"), Decimal("-128")]})
    table = load_catalog("serac", type="rest", uri=URI).create_table("db.decimals", rows.schema, properties=EAGER)
    with table.update_spec() as spec:
        spec.add_identity("a").add_identity("b")
    table.append(rows)
    table.append(rows)

    said = command("maintain", "db.decimals", "--job", "compact", "--job", "manifests")
    assert len(list(table.refresh().scan().plan_files())) == 2, said
    for row in rows.to_pylist():
        assert table.scan(row_filter=f"a = '{row['a']}' and b = '{row['b']}'").to_arrow().to_pylist() == [row, row]
