"""E-invoices: ZUGFeRD, Factur-X, XRechnung and Peppol. See docs/e-invoices.md."""
