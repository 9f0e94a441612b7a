"""Installs vLLM and runs the models' servers. See docs/operators/models.md."""
