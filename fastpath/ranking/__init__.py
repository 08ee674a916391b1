"""Put rows in order of falling score, faster than a sort can.

`keys` packs a score and its class into one integer, `buckets` deals the keys into ranges that
fit in cache by way of `cells`, `radix` orders each range, and `points` turns ordered keys into
the ROC sweep. `pairs`, with `glimpses`, `marks` and `rare`, is the short cut for a bare AUC, and
`ties` that for few distinct scores.
"""
