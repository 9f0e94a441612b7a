"""The HTTP API under /api/v1. See docs/integrators/api.md."""
