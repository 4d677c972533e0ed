"""The one reader of users' tables: CSV, TSV and Excel."""

from edge.tables.header import parse_table, read_table
from edge.tables.table import Row, Table
from edge.tables.values import plain_text

__all__ = ["Row", "Table", "parse_table", "plain_text", "read_table"]
