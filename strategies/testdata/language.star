"""Every call and value of the language, each held to its expected result."""

def expect(got, want):
    if got != want or type(got) != type(want):
        fail("got", got, "want", want)

def durations():
    expect(1.5 * second, 1500 * ms)
    expect(second * 1.1, 1100 * ms)
    expect(hour - 59 * minute + -second, 59 * second)
    expect([minute / 4, second // 3, minute % (7 * second)], [15 * second, 333 * ms, 4 * second])
    expect([minute / second, minute // (7 * second)], [60.0, 8])
    expect([bool(0 * ms), bool(ms), second < minute], [False, True, True])
    expect([str(90 * second), type(ms), {second: 1}[1000 * ms]], ["1m30s", "duration", 1])

def operators():
    items = [1]
    alias = items
    alias += (2, 3)
    expect(items, [1, 2, 3])
    expect(items + [4], [1, 2, 3, 4])
    expect(items, [1, 2, 3])
    table = {"n": 2}
    table["n"] *= 3
    table |= {"text": "a"}
    table["text"] += "b"
    expect(table | {"n": 7 % 4 << 1}, {"n": 6, "text": "ab"})
    expect("%s:%d" % ("k", 1) + "-".join(["a", "b"]) + "{}".format(2)[:1], "k:1a-b2")
    expect(sorted([2, 1], key = lambda n: -n), [2, 1])

def keys(store):
    expect([store.get("a"), store.expire("a", hour), store.delete("a")], [None, False, True])
    expect([store.add("a", 1), store.add("a", 5), store.incr("a")], [True, False, 2])
    expect([store.cas("a", 3), store.watch("a"), store.cas("a", 4)], [False, 2, True])
    expect([store.set("a", 5, "1h"), store.expire("a", None)], [True, True])
    expect(store.atomic(store.get, "absent", down = "down"), None)

def values():
    first, second_stamp, mine = now(), now(), token()
    expect([first < second_stamp, first >= second_stamp, first == first], [True, False, True])
    expect([mine == mine, mine == token(), {mine: 1, first: 2}[first]], [True, False, 2])
    row = db.read()
    expect([type(row), type(mine), type(first), bool(row)], ["row", "token", "stamp", True])
    items = [1, 2.5, None]
    whole = struct(items = items, pair = (row, mine), table = {first: minute, "on": True})
    cache.set("whole", whole)
    expect(cache.get("whole"), whole)
    items.append(0)
    expect(cache.get("whole").items, [1, 2.5, None])
    print(mine)

def rows():
    draft = db.draft()
    expect([draft.version, db.read().version], [1, 0])
    expect(db.commit(draft), draft)
    gone = db.commit(exists = False)
    expect([gone.version, gone.exists, db.read() == gone, gone != draft], [2, False, True, True])
    expect(str(db.commit(db.draft(), exists = False)), "v3(absent)")

def functions():
    seen = []
    cache.atomic(lambda: seen.append(cache.incr("n")))
    cache.atomic(seen.append, 2)
    cache.atomic(lambda into: into.box.append(3), struct(box = seen))
    cache.atomic(lambda into = seen: into.append(4))
    expect(seen, [1, 2, 3, 4])
    expect(locked("a", db.locked, singleflight, "b", max, 1, 2), 2)
    expect(forget("b"), None)
    spawn(seen.clear)
    expect([len(seen), node(), choose(("only",))], [4, 0, "only"])

def countdown(n):
    if n > 0:
        spawn(countdown, n - 1)

def read():
    return db.read()

def write():
    durations()
    operators()
    keys(cache)
    keys(local)
    values()
    rows()
    functions()
    countdown(2)
