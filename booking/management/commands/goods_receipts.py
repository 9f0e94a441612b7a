from booking.management.loading import LoadingCommand
from booking.orders import actions


class Command(LoadingCommand):
    help = "Load goods receipts from CSV or XLSX: order number, delivery note, description and quantity."
    load = staticmethod(actions.load_receipts)
