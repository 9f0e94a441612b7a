import datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from prompts import reasons
from prompts.fields import Amount, Currency, Date, Iban, Identifier, Name, NonBlocking, Number, VatId, check

ZERO = Decimal(0)
ROUNDING = Decimal("0.02")
HALF = Decimal("0.5")
ROUNDED_TO_WHOLE_UNITS = ("INR", "SEK", "NOK", "CZK", "HUF")
EARLIEST_ISSUE = datetime.date(1990, 1, 1)
LONGEST_POSTDATING = datetime.timedelta(days=366)
LONGEST_TERMS = datetime.timedelta(days=3 * 366)


class LineItem(BaseModel):
    description: str | None = Field(None, description="What was sold")
    quantity: Number | None = Field(None, description="How many units")
    unit_price: Amount | None = Field(None, description="Price of one unit")
    amount: Amount | None = Field(None, description="Total of the line, as printed")
    article_number: Annotated[Identifier | None, NonBlocking] = Field(
        None, description="The seller's number for the article"
    )
    unit: Annotated[str | None, NonBlocking] = Field(None, description="Unit that the quantity counts, as printed")
    price_unit: Annotated[Number | None, NonBlocking] = Field(
        None, description="How many units the price is for, if the line says so"
    )
    discount: Annotated[Number | None, NonBlocking] = Field(None, description="Discount on the line, in percent")
    tax_rate: Annotated[Number | None, NonBlocking] = Field(None, description="Tax rate of the line, in percent")


class TaxLine(BaseModel):
    rate: Number | None = Field(None, description="Tax rate in percent")
    net: Amount | None = Field(None, description="Amount taxed at this rate")
    tax: Amount | None = Field(None, description="Tax at this rate")
    category: Literal["standard", "reverse_charge", "intra_eu", "exempt", "other_tax"] | None = Field(
        None, description="Why this rate applies"
    )


class Invoice(BaseModel):
    """A demand for payment, or its correction, from a seller to a named buyer."""

    document_type: Literal["invoice", "credit_note", "corrective", "self_billed", "prepayment"] | None = Field(
        None, description="What kind of invoice this is"
    )
    invoice_number: Identifier | None = Field(None, description="The seller's number for this invoice")
    issue_date: Date | None = Field(None, description="Date the invoice was issued")
    due_date: Date | None = Field(None, description="Last day for payment")
    currency: Currency | None = Field(None, description="Currency of the totals")
    seller_name: Name | None = Field(None, description="Name of the company that issued the invoice")
    seller_vat_id: VatId | None = Field(None, description="The seller's VAT or GST id")
    buyer_name: Name | None = Field(None, description="Name of the company or person billed")
    iban: Iban | None = Field(None, description="The seller's account that the invoice is paid into")
    net_total: Amount | None = Field(None, description="Total before tax")
    tax_total: Amount | None = Field(None, description="Total tax")
    gross_total: Amount | None = Field(None, description="Total with tax, before prepayments and old balances")
    amount_due: Annotated[Amount | None, NonBlocking] = Field(None, description="What is left to pay")
    prepaid_amount: Annotated[Amount | None, NonBlocking] = Field(None, description="What has been paid already")
    payment_method: Annotated[Literal["transfer", "direct_debit", "card", "paid"] | None, NonBlocking] = Field(
        None, description="How the invoice is to be paid, or paid if it is settled already"
    )
    payment_reference: Annotated[Identifier | None, NonBlocking] = Field(
        None, description="Reference to quote with the payment"
    )
    discount_percent: Annotated[Number | None, NonBlocking] = Field(None, description="Early-payment discount")
    discount_date: Annotated[Date | None, NonBlocking] = Field(None, description="Last day for that discount")
    service_date: Annotated[Date | None, NonBlocking] = Field(None, description="Date of delivery or service")
    order_number: Annotated[Identifier | None, NonBlocking] = Field(None, description="The buyer's order number")
    preceding_invoice: Annotated[Identifier | None, NonBlocking] = Field(
        None, description="Number of the invoice that this one credits or corrects"
    )
    buyer_vat_id: Annotated[VatId | None, NonBlocking] = Field(None, description="The buyer's VAT or GST id")
    line_items: Annotated[list[LineItem], NonBlocking] = Field([], description="The lines billed, in order")
    tax_lines: Annotated[list[TaxLine], NonBlocking] = Field([], description="The tax summary, one line per rate")

    @check(reasons.TOTALS_DO_NOT_ADD_UP, "net_total", "tax_total", "gross_total")
    def totals_add_up(self) -> bool:
        gross = self.gross_total or ZERO
        in_whole_units = self.currency in ROUNDED_TO_WHOLE_UNITS and gross % 1 == 0
        return abs((self.net_total or ZERO) + (self.tax_total or ZERO) - gross) <= (
            HALF if in_whole_units else ROUNDING
        )

    @check(reasons.DUE_BEFORE_ISSUE, "issue_date", "due_date")
    def dates_are_in_order(self) -> bool:
        return not (self.issue_date and self.due_date and self.due_date < self.issue_date)

    @check(reasons.IMPLAUSIBLE_ISSUE_DATE, "issue_date")
    def issue_date_is_plausible(self) -> bool:
        return not self.issue_date or EARLIEST_ISSUE <= self.issue_date <= datetime.date.today() + LONGEST_POSTDATING

    @check(reasons.IMPLAUSIBLE_DUE_DATE, "issue_date", "due_date")
    def due_date_is_plausible(self) -> bool:
        return not (self.issue_date and self.due_date) or self.due_date - self.issue_date <= LONGEST_TERMS

    @check(reasons.OLD_BALANCE_DUE, "amount_due")
    def nothing_old_is_due(self) -> bool:
        return self.gross_total is None or abs(self.amount_due or ZERO) <= abs(self.gross_total) + HALF

    @check(reasons.TAX_LINES_MISS_TAX_TOTAL, "tax_lines")
    def tax_lines_add_up(self) -> bool:
        taxes = [line.tax for line in self.tax_lines if line.tax is not None]
        return not taxes or self.tax_total is None or abs(abs(sum(taxes, ZERO)) - abs(self.tax_total)) <= ROUNDING

    @check(reasons.TAX_LINES_MISS_NET_TOTAL, "tax_lines")
    def tax_lines_cover_the_net_total(self) -> bool:
        """An untaxed part, such as a deposit, often has no line."""
        bases = [line.net for line in self.tax_lines if line.net is not None]
        return self.net_total is None or abs(sum(bases, ZERO)) <= abs(self.net_total) + ROUNDING
