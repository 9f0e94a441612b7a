from booking.models.approvals import Approval, ApprovalNotice, ApprovalRule, Deputy
from booking.models.coding import Coding, JournalLine
from booking.models.handovers import Handover, Item, Omission, Version
from booking.models.master_data import CostCentre, ExchangeRate, LedgerAccount, Policy, Supplier
from booking.models.orders import MatchingSettings, OrderLine, OrderMatch, OrderRelease, ReceivedLine
from booking.models.vouchers import Clearance, Deduction, VoucherKeys

__all__ = [
    "Approval",
    "ApprovalNotice",
    "ApprovalRule",
    "Clearance",
    "Coding",
    "CostCentre",
    "Deduction",
    "Deputy",
    "ExchangeRate",
    "Handover",
    "Item",
    "JournalLine",
    "LedgerAccount",
    "MatchingSettings",
    "Omission",
    "OrderLine",
    "OrderMatch",
    "OrderRelease",
    "Policy",
    "ReceivedLine",
    "Supplier",
    "Version",
    "VoucherKeys",
]
