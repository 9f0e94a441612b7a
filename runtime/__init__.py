"""What every app runs on: the home, the private PostgreSQL and the base of commands. It imports no app."""
