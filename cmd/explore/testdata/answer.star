"""Product pages: cache-aside with a one-hour TTL."""

ttl = param("ttl", 1 * hour)

def read():
    row = cache.get("product:1")
    if row == None:
        row = db.read()
        cache.set("product:1", row, ttl = ttl)
    return row

def write():
    db.commit()
    cache.delete("product:1")
