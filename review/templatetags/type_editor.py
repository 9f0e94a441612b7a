from django import template

from extraction.stored_types import samples

register = template.Library()
register.filter("is_sample", samples.is_sample)
