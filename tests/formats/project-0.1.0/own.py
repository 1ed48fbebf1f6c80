from pathlib import Path

import attrs


class Shout:
    sends_to = ()

    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": e["source"].upper()} for e in entries]


class Ending:
    sends_to = ()

    @attrs.frozen
    class Options:
        files: dict[str, Path]

    def __init__(self, options):
        self.ending = options.files["last"].read_text()

    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": e["source"] + self.ending} for e in entries]
