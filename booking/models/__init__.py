from booking.models.coding import Coding, JournalLine
from booking.models.handovers import Handover, Item, Omission, Version
from booking.models.master_data import CostCentre, ExchangeRate, LedgerAccount, Policy, Supplier
from booking.models.vouchers import Clearance, Deduction, VoucherKeys

__all__ = [
    "Clearance",
    "Coding",
    "CostCentre",
    "Deduction",
    "ExchangeRate",
    "Handover",
    "Item",
    "JournalLine",
    "LedgerAccount",
    "Omission",
    "Policy",
    "Supplier",
    "Version",
    "VoucherKeys",
]
