"""Put rows in order of falling score, faster than a sort can.

`keys` packs a score and its class into one integer, `buckets` deals the keys into ranges that
fit in cache, `radix` orders each range, and `points` turns ordered keys into the ROC sweep.
`pairs` and `glimpses` are short cuts for a bare AUC, and `ties` for few distinct scores.
"""
