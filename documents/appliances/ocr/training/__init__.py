"""Trains the small detector and recogniser that docpipe ships. Only this package needs PyTorch."""
