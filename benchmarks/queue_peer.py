"""procrastinate's side of `benchmarks.queue`. It runs in procrastinate's own environment: CONNINFO CONCURRENCY JOBS."""

import asyncio
import json
import logging
import sys
import time

import procrastinate

logging.disable(logging.WARNING)  # It warns of an app that is defined in the main module.
conninfo, concurrency, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
app = procrastinate.App(connector=procrastinate.PsycopgConnector(conninfo=conninfo))
stamps: list[tuple[float, float]] = []
enough = asyncio.Event()


@app.task(name="empty")
async def empty() -> None:  # A coroutine, which procrastinate runs faster than a function.
    stamps.append((time.perf_counter(), time.process_time()))
    if len(stamps) == count:
        enough.set()


async def main() -> None:
    async with app.open_async():
        if not count:
            await app.schema_manager.apply_schema_async()
            return
        worker = asyncio.create_task(app.run_worker_async(concurrency=concurrency, install_signal_handlers=False))
        await asyncio.wait([worker, asyncio.create_task(enough.wait())], return_when=asyncio.FIRST_COMPLETED)
        worker.cancel()
        await asyncio.wait([worker])
    print(json.dumps([stamps[0], stamps[count - 1]]))


asyncio.run(main())
