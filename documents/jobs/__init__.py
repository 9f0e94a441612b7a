"""The queue, its worker, and the appliance processes that do the work."""
