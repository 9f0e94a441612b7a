"""Lets named people agree to a voucher before it is handed over. It is off until a collection has a rule."""
