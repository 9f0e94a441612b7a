"""The pages by which files come in: upload, split and unlock."""
