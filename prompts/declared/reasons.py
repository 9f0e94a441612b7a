"""The reasons that the checks of a declared type give when they fail."""

from runtime.reasons import define

ROWS_MISS_TOTAL = define("declared_rows_miss_total", "the column “{first}” does not add up to “{second}”")
DATES_OUT_OF_ORDER = define("declared_dates_out_of_order", "“{first}” is after “{second}”")
WRONG_SUM = define("declared_wrong_sum", "“{first}” plus “{second}” is not “{third}”")
WRONG_DIFFERENCE = define("declared_wrong_difference", "“{first}” minus “{second}” is not “{third}”")
WRONG_PRODUCT = define("declared_wrong_product", "“{first}” times “{second}” is not “{third}”")
WRONG_PERCENTAGE = define("declared_wrong_percentage", "“{first}” percent of “{second}” is not “{third}”")
