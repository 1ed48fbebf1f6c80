"""A whole plugin: one method and the hook that announces it."""

import pluggy


class Shout:
    """Returns the source in capitals."""

    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": e["source"].upper()} for e in entries]


@pluggy.HookimplMarker("mt_eval")
def mt_eval_methods():
    return {"shout": Shout}
