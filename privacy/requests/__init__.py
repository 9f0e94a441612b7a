"""A person's request: finding what is held about them, their copies, and the answer."""
