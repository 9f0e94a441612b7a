"""E-invoices: ZUGFeRD, Factur-X, XRechnung and Peppol. See docs/clerks/e-invoices.md."""
