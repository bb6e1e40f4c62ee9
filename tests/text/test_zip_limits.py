from testkit.copies import zipped
from tests.text.samples import outcomes
from wmcore.text import limits
from wmcore.text.documents import read_bytes


def test_nested_zips_share_one_number_of_entries(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_ENTRIES", 5)
    inner = zipped({"a.txt": "One", "b.txt": "Two"})
    *read, refused = (
        text for _, text in outcomes(read_bytes("s.zip", zipped({"1.zip": inner, "2.zip": inner})))
    )
    assert read == ["One", "Two"] and "holds more than the limit" in refused
