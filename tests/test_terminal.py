from twinmetrics.terminal import table


def test_wide_characters_and_accents_keep_columns_aligned():
    rows = [["陽性", 1], ["cafe\u0301", 2], ["ill", 30]]
    assert table(rows).splitlines() == ["陽性   1", "cafe\u0301   2", "ill   30"]
