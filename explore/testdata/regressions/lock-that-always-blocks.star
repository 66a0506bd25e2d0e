"""On node 0 the writer never gets its mutex, so only another node shows the stale fill."""

def read():
    return cache.get("k") or db.read()

def update():
    old = db.read()
    db.commit()
    if cache.get("held"):
        locked("m", cache.set, "k", old)

def write():
    db.locked(update)

def hold():
    cache.set("held", True)
    db.locked(lambda: None)

def on_commit(row):
    locked("m", hold)

# check --readers 0 --writers 1 --timing any
