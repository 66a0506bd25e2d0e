"""Nodes, the replica and the first row's absence matter only after a fault, or to a later read."""

def read():
    old = cache.get("old")
    if old and (not old.exists or node() == 1):
        return old
    return db.read()

def write():
    db.commit()
    if not cache.delete("k"):
        cache.set("old", replica.read())

# check --readers 0 --writers 1 --nodes 1 --timing any --faults fail
# check --readers 0 --writers 1 --nodes 2 --timing any --faults fail
