"""Tokens and stamps outlive their keys in the hands of several actors."""

def check(seen, row):
    if cache.get("echo") == seen:
        cache.set("k", row)

def read():
    seen = cache.get("name")
    row = cache.get("k") or db.read()
    if seen:
        spawn(check, seen, row)
    return row

def write():
    mine = (token(), now())
    cache.set("name", mine)
    cache.delete("name")
    db.commit()
    cache.set("echo", choose([mine, (token(), mine[1])]))

# check --readers 1 --writers 1 --nodes 1 --timing any --require fresh,heals
