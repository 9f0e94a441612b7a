"""docpipe's own Django apps, from the highest to the lowest."""

OWN_APPS = ["docpipe", "operations", "api", "accounts", "privacy", "booking", "review", "exports", "search"]
OWN_APPS += ["extraction", "documents"]
