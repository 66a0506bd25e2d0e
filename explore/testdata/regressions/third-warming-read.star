"""Only the third read caches, and none looks at its node."""

def read():
    row = cache.get("k") or db.read()
    if not cache.add("first", True) and not cache.add("second", True) and cache.add("third", True):
        cache.set("k", row)
    return row

def write():
    db.commit()

# check --readers 0 --writers 1 --nodes 2 --timing any
# check --readers 0 --writers 1 --nodes 3 --timing any
