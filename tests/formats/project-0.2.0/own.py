import helper


class Own:
    sends_to = ()

    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": helper.says(e["source"])} for e in entries]
