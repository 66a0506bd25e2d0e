"""Whether version 0 exists shows only in a comparison of rows."""

def read():
    return cache.get("k") or db.read()

def write():
    old = db.read()
    if db.commit(old, exists = True) != old:
        cache.set("k", old)
    db.commit()

# check --readers 0 --writers 1 --nodes 1 --timing any
