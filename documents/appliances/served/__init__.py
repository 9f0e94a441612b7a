"""What the appliances that call a model server share. See docs/operators/models.md."""
