"""The gateway's own reading and writing of stdio."""

import asyncio
import json
import os
import random

import pytest

from tooldeps.gateway import pipes

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("seed", range(5))
async def test_lines_of_any_length_arrive_whole_and_in_order(seed):
    chance = random.Random(seed)
    lengths = [chance.choice([1, 100, 1365, 4095, 70_000]) for _ in range(30)]
    lines = [json.dumps(chance.choice("aé\u2028😀") * n, ensure_ascii=False) for n in lengths]
    reading, writing = os.pipe()

    async def send():
        output = pipes._Output(writing)
        for line in lines[:-1]:
            await output.write(line + "\n")
        await output.write(lines[-1])  # the end of input ends a line too
        os.close(writing)

    sending = asyncio.create_task(send())
    assert [line async for line in pipes._lines(reading)] == lines
    await sending
    os.close(reading)
