"""What makes accepted rows safe to book, for each schema that has a `booking.toml`. See docs/clerks/booking.md."""
