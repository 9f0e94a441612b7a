"""How coding, order matching and approval join the booking rules. `docpipe.wiring` lists what fills each."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from documents.models import Collection
from runtime.extension_point import ExtensionPoint
from runtime.reasons import Reason

if TYPE_CHECKING:
    from booking.coding.current import VoucherCoding
    from booking.rules.vouchers import Voucher

# Each returns further reasons for review that no waiver lifts. It only reads, since pages ask it too.
voucher_holds = ExtensionPoint[Callable[["Voucher"], Iterable[Reason]]]()
# Each is told under the booking lock that a filing has got its status, and that its keys are stored.
voucher_listeners = ExtensionPoint[Callable[["Voucher"], None]]()
# Each gets the ids of the filings that would be handed over, new or amended, and the codings that are worked out
# for them. It returns those that must wait.
handover_bars = ExtensionPoint[
    Callable[[Collection, Sequence[int], Mapping[int, "VoucherCoding"]], Mapping[int, Reason]]
]()
