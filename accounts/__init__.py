"""Logins, two-factor login and the first administrator. See docs/operators/logins.md."""
