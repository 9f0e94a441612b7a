"""Installs vLLM and runs the models' servers. See docs/models.md."""
