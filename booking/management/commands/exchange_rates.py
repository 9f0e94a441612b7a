from booking.management.loading import LoadingCommand
from booking.master_data import lists


class Command(LoadingCommand):
    help = "Add exchange rates from a CSV or XLSX file: currency, date, and units for one euro."
    load = staticmethod(lists.load_exchange_rates)
