"""The server's memory."""

import asyncio
from concurrent.futures import Future

import pytest

from mt_eval_champollion_export.serving.memory import Busy, Memory
from mt_eval_harness.documents import Passage


def test_memory_is_bounded():
    asked = []

    def translate(passages):
        texts = [passage.text for passage in passages]
        asked.extend(texts)
        done = Future()
        if texts != ["slow"]:
            done.set_result([{"predicted": t, "error": None, "usage": {}} for t in texts])
        return done

    async def use():
        memory = Memory(translate, most_kept=500, most_waiting=300)
        for text in "abacab":
            await memory.outcomes([Passage(text)])
        assert asked == list("abcb")
        slow = asyncio.create_task(memory.outcomes([Passage("slow")]))
        await asyncio.sleep(0)
        with pytest.raises(Busy):
            await memory.outcomes([Passage("more")])
        slow.cancel()

    asyncio.run(use())
