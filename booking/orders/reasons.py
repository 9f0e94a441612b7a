"""The ways in which a voucher can differ from its order."""

from runtime.reasons import define

MISSING = define("order_missing", "it names no order, and this collection demands one")
UNKNOWN = define("order_unknown", "the order that it names is not known")
OTHER_SUPPLIER = define("order_other_supplier", "its order went to another supplier")
OTHER_CURRENCY = define("order_other_currency", "its order is in another currency")
PRICE = define("order_price_differs", "a price differs from the order")
QUANTITY = define("order_quantity_exceeded", "more is billed than was ordered")
NOT_RECEIVED = define("order_not_received", "more is billed than was received")
EXTRA_LINE = define("order_lacks_line", "it bills something that is not in the order")
TOTAL = define("order_total_exceeded", "its net total is more than the order allows")
NO_LINES = define("order_not_comparable", "its lines could not be read, and its total is not what is open of the order")
DIFFERS = define("order_differs", "it differs from its order, and nobody has released it")
