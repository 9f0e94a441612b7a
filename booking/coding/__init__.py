"""Gives each voucher its accounts, cost centres and tax keys. It is off until a collection has a chart."""
