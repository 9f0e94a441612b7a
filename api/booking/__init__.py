"""The API's operations for booking. Importing a module adds its operations to the router."""

from api.booking import approvals, coding, handovers, orders, rulings, settings  # noqa: F401
