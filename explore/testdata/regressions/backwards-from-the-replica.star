"""Only a reader, and not in its first step, can get a row below one that was returned."""

def read():
    return choose([db.read, replica.read])()

def write():
    db.commit()

# check --readers 2 --writers 1 --nodes 1 --timing any --require monotonic
