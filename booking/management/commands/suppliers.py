from booking.management.loading import LoadingCommand
from booking.master_data import lists


class Command(LoadingCommand):
    help = "Replace a collection's supplier list by a CSV or XLSX file: creditor number, name, VAT id and IBANs."
    load = staticmethod(lists.load_suppliers)
