"""The parts of the appliance that extracts with a language model. See docs/operators/served-models.md."""
