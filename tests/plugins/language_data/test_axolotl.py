from mt_eval_harness.text import match_key
from mt_eval_language_data.axolotl import CORPORA


def test_the_split_is_stable_and_keeps_dev_sources_out_of_train():
    dev, train = (CORPORA[f"axolotl-azz-{split}"].load() for split in ("dev", "train"))
    assert (len(dev.entries), len(train.entries)) == (300, 1336)
    assert dev.content_hash()[:16] == "de2e44d4344ed3fa"
    assert not {match_key(e.source) for e in dev.entries} & {
        match_key(e.source) for e in train.entries
    }
