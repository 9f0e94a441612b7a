"""The reason of a filing whose job has failed for good."""

from runtime.reasons import define

JOB_FAILED = define("job_failed", "{job} failed {attempts} times, and an operator can retry it: {cause}")
