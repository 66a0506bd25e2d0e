"""A reader meets an old row, and returns a newer one that is old only by the time it ends."""

def read():
    cache.get("old")
    row = db.read()
    cache.get("other")
    return row

def write():
    cache.add("old", db.read())
    db.commit()

# check --readers 1 --writers 2 --nodes 1 --timing any --require fresh,monotonic
# check --readers 2 --writers 1 --nodes 1 --timing any --require fresh,monotonic
