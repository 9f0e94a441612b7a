from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "operations"
    label = "monitoring"  # Under which its released migration is recorded.
