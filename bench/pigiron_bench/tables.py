"""The generated tables. Text is tab-separated, without a header, an empty field for a null."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, cast, get_args

PigType = Literal["int", "long", "double", "chararray", "bag"]
Columns = dict[str, PigType]
Layout = Literal["file", "small files", "gzip", "parquet", "csv", "json", "avro", "orc"]


def columns(declaration: str) -> Columns:
    """Reads `"ts:long url"`. A name without a type is a chararray."""
    parsed: Columns = {}
    for field in declaration.split():
        name, _, pig_type = field.partition(":")
        if pig_type and pig_type not in get_args(PigType):
            raise ValueError(f"{field} has an unknown type")
        parsed[name] = cast(PigType, pig_type or "chararray")
    return parsed


@dataclass(frozen=True)
class Table:
    name: str
    parameter: str  # Pig scripts get the path under this name.
    columns: Columns
    layout: Layout = "file"  # Any other is a folder of part files.
    stored_as: str = ""  # The table whose file this one reads in another way.

    def path(self, data: Path) -> Path:
        name = self.stored_as or self.name
        return data / (f"{name}.tsv" if self.layout == "file" else name)

    def files(self, data: Path) -> list[Path]:
        path = self.path(data)
        return [path] if self.layout == "file" else sorted(path.iterdir())

    def pattern(self, data: Path) -> Path:
        """The path for an engine that wants a glob rather than a folder."""
        return self.path(data) if self.layout == "file" else self.path(data) / "part-*"


CLICKS = Table(
    "clicks",
    "INPUT",
    columns("""
        ts:long session_id user_id:int event url referrer country device
        status:int bytes:long duration:int amount:double
    """),
)
USERS = Table("users", "USERS", columns("id:int name segment signup_date credit:double"))
UNTYPED_CLICKS = Table(
    "untyped_clicks", "INPUT", columns(" ".join(CLICKS.columns)), stored_as=CLICKS.name
)
SMALL_FILE_CLICKS = replace(CLICKS, name="small_file_clicks", layout="small files")
GZIP_CLICKS = replace(CLICKS, name="gzip_clicks", layout="gzip")
PARQUET_CLICKS = replace(CLICKS, name="parquet_clicks", layout="parquet")
AVRO_CLICKS = replace(CLICKS, name="avro_clicks", layout="avro")
ORC_CLICKS = replace(CLICKS, name="orc_clicks", layout="orc")
HOT_CLICKS = replace(CLICKS, name="hot_clicks")

IMPRESSIONS = Table(
    "impressions",
    "IMPRESSIONS",
    columns("impression_id shown_at:long campaign:int page country bid:double"),
)
ENGAGEMENTS = Table(
    "engagements", "ENGAGEMENTS", columns("ad_id engaged_at:long action visitor millis:int")
)

DOCUMENTS = Table("documents", "INPUT", columns("line"))
ACCESS_LOG = Table("access_log", "INPUT", columns("line"))
# The peers cannot load Pig's maps and bags, so to them those columns are text.
BASKETS = Table("baskets", "INPUT", columns("basket_id:long user_id:int attributes items"))

_FEATURE_TYPES: tuple[PigType, ...] = ("chararray", "int", "double", "int", "int")
FEATURES = Table("features", "INPUT", {f"f{n}": _FEATURE_TYPES[n % 5] for n in range(500)})

REGION = Table("region", "REGION", columns("r_regionkey:int r_name"))
NATION = Table("nation", "NATION", columns("n_nationkey:int n_name n_regionkey:int"))
SUPPLIER = Table(
    "supplier", "SUPPLIER", columns("s_suppkey:int s_name s_nationkey:int s_acctbal:double")
)
PART = Table("part", "PART", columns("p_partkey:int p_name p_brand p_size:int"))
CUSTOMER = Table(
    "customer",
    "CUSTOMER",
    columns("c_custkey:int c_name c_nationkey:int c_acctbal:double c_mktsegment c_comment"),
)
ORDERS = Table(
    "orders",
    "ORDERS",
    columns("""
        o_orderkey:long o_custkey:int o_totalprice:double o_orderdate o_orderpriority
        o_shippriority:int o_comment
    """),
)
LINEITEM = Table(
    "lineitem",
    "LINEITEM",
    columns("""
        l_orderkey:long l_partkey:int l_suppkey:int l_linenumber:int l_quantity:int
        l_extendedprice:double l_discount:double l_tax:double l_returnflag l_shipdate
        l_receiptdate l_shipmode l_comment
    """),
)
