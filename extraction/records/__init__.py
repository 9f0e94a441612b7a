"""Stores what was extracted, lays corrections over it, and gives a filing its status."""
