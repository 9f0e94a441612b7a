"""What docpipe learns from people's corrections."""
