"""The parts of CPU OCR, which the appliances `rapid` and `proofreader` share."""
