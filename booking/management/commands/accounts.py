from booking.management.loading import LoadingCommand
from booking.master_data import lists


class Command(LoadingCommand):
    help = "Replace a collection's chart of accounts by a CSV or XLSX file: account and name."
    load = staticmethod(lists.load_accounts)
