"""A small shop on SQLite, as plain functions. It knows nothing of tooldeps.

The database is `$SHOP_DB`, or shop.db in the working directory, and is made on first use.
"""

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal

_SEED = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE IF NOT EXISTS couriers (id INTEGER PRIMARY KEY, name TEXT, vehicle TEXT);
CREATE TABLE IF NOT EXISTS orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER, item TEXT, status TEXT, courier_id INTEGER
);
INSERT OR IGNORE INTO customers VALUES (11, 'Ada Byron', 'London'), (12, 'Grace Murray', 'Leeds');
INSERT OR IGNORE INTO couriers VALUES (31, 'Swift Cycles', 'bicycle'), (32, 'Big Vans', 'van');
INSERT OR IGNORE INTO orders VALUES
    (501, 11, 'desk lamp', 'open', NULL),
    (502, 11, 'oak bookcase', 'open', NULL),
    (503, 12, 'kettle', 'open', NULL);
COMMIT;
"""


@dataclass
class Customer:
    id: int
    name: str
    city: str


@dataclass
class Courier:
    id: int
    name: str
    vehicle: str


@dataclass
class Order:
    id: int
    customer_id: int
    item: str
    status: Literal["open", "shipped", "cancelled"]
    courier_id: int | None


def find_customers(name: str) -> list[Customer]:
    """Find customers by name.

    Args:
        name: Any part of the name.
    """
    rows = _execute("SELECT * FROM customers WHERE instr(lower(name), lower(?))", name)
    return [Customer(*row) for row in rows]


def find_couriers(vehicle: Literal["bicycle", "van"]) -> list[Courier]:
    """Find the couriers who deliver with a kind of vehicle."""
    return [Courier(*row) for row in _execute("SELECT * FROM couriers WHERE vehicle = ?", vehicle)]


def list_orders(customer_id: int) -> list[Order]:
    """List a customer's orders."""
    rows = _execute("SELECT * FROM orders WHERE customer_id = ?", customer_id)
    return [Order(*row) for row in rows]


def ship_order(order_id: int, courier_id: int) -> Order:
    """Hand an open order to a courier for delivery."""
    return _close_order(order_id, "shipped", courier_id)


def cancel_order(order_id: int) -> Order:
    """Cancel an open order."""
    return _close_order(order_id, "cancelled", None)


def _close_order(order_id: int, status: str, courier_id: int | None) -> Order:
    change = "UPDATE orders SET status = ?, courier_id = ? WHERE id = ? AND status = 'open'"
    for row in _execute(f"{change} RETURNING *", status, courier_id, order_id):
        return Order(*row)
    raise ValueError(f"order {order_id} is not open")


def _execute(statement: str, *values: object) -> list[Any]:
    # One connection for each call, since calls run side by side in threads.
    with closing(sqlite3.connect(os.environ.get("SHOP_DB", "shop.db"))) as database, database:
        if not database.execute("SELECT name FROM sqlite_schema").fetchall():
            database.executescript(_SEED)
        return database.execute(statement, values).fetchall()
