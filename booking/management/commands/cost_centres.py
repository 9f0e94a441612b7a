from booking.management.loading import LoadingCommand
from booking.master_data import lists


class Command(LoadingCommand):
    help = "Replace a collection's cost centres by a CSV or XLSX file: cost centre and name."
    load = staticmethod(lists.load_cost_centres)
