"""The API's operations for booking. Importing a module adds its operations to the router."""

from api.booking import coding, handovers, settings  # noqa: F401
