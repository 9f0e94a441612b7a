from booking.management.loading import LoadingCommand
from booking.orders import actions


class Command(LoadingCommand):
    help = "Load order lines from CSV or XLSX: order number, creditor number, description, quantity and unit price."
    load = staticmethod(actions.load_orders)
