"""Usage: arrow.py FOLDER. Has pyarrow read and write the files of TestFilesGoBothWaysWithPyarrow."""

import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

WIDE = Decimal("-1234567890123456789012345678.0123456789")
ITEM = pa.struct([("sku", pa.string()), ("price", pa.decimal128(12, 2)), ("sizes", pa.list_(pa.int64()))])
KNOWN = pa.table({
    "small": pa.array([Decimal("-0.05"), None, Decimal("9999999.99")], pa.decimal128(9, 2)),
    "wide": pa.array([WIDE, None, Decimal(0)], pa.decimal128(38, 10)),
    "day": pa.array([date(1, 1, 1), None, date(2026, 3, 1)], pa.date32()),
    "raw": pa.array([b"\x00\xff", None, b""], pa.binary()),
    "items": pa.array([[{"sku": "a", "price": Decimal("1.50"), "sizes": [1, None]}, None, {"sizes": []}], None, []], pa.list_(ITEM)),
    "seen": pa.array(
        [[("a", [datetime(2026, 3, 1, tzinfo=timezone.utc)]), ("b", None)], None, []],
        pa.map_(pa.string(), pa.list_(pa.timestamp("us", "UTC"))),
    ),
    "place": pa.array([{"at": {"x": 0.5}}, None, {"at": None}], pa.struct([("at", pa.struct([("x", pa.float64())]))])),
})
WAYS = [
    {"data_page_version": "1.0", "use_compliant_nested_type": False},
    {"data_page_version": "2.0", "compression": "zstd", "store_decimal_as_integer": True, "use_dictionary": False},
    {"data_page_version": "2.0", "data_page_size": 1, "write_batch_size": 3, "row_group_size": 50},
]

folder = Path(sys.argv[1])
ours = pq.read_table(folder / "known.parquet")
if not ours.equals(KNOWN):
    sys.exit(f"pyarrow read\n{ours}\nand should have read\n{KNOWN}")
for path in sorted(folder.glob("*.parquet")):
    table = KNOWN if path.stem == "known" else pq.read_table(path)
    table.validate(full=True)
    for number, way in enumerate(WAYS):
        pq.write_table(table, f"{path}.{number}", **way)
