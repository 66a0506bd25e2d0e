package visited

// A Table keeps, for each key, the states that no other covers. What it holds
// does not depend on the order of insertion. It has no pointers for the garbage
// collector to follow, and is not safe for concurrent use.
type Table struct {
	guards Guards
	slots  []uint64 // the key's hash, above the address of its first state; 0 if free
	keys   int
	chunks [][]int64 // a stored state has, in place of its hash, the address of the next with its key
	fresh  []uint32  // the states stored since the last Drain
	warmth int64     // keeps the loads of InsertAll from being optimised away
}

// An address is a chunk's number from 1, above a word's place in that chunk.
const (
	chunkBits  = 11
	chunkWords = 1 << chunkBits
	minSlots   = 16
)

// NewTable returns an empty table for states whose counters have these guards.
func NewTable(guards Guards) *Table {
	return &Table{guards: guards, slots: make([]uint64, minSlots)}
}

// Clear empties the table, keeping only the memory that a small one needs.
func (t *Table) Clear() {
	t.slots, t.keys, t.fresh = t.slots[:minSlots], 0, t.fresh[:0]
	clear(t.slots)
	if len(t.chunks) > 0 {
		t.chunks = append(t.chunks[:0], t.chunks[0][:0])
	}
}

func (t *Table) at(address uint32) []int64 {
	return t.chunks[address>>chunkBits-1][address&(chunkWords-1):]
}

// slot returns the slot of s's key, or the free one where it would go.
func (t *Table) slot(s State) *uint64 {
	hash, mask, keyEnd := s.Hash(), uint32(len(t.slots)-1), 1+s.keyWords()
probe:
	for i := hash & mask; ; i = (i + 1) & mask {
		slot := &t.slots[i]
		if *slot == 0 {
			return slot
		}
		if uint32(*slot>>32) != hash {
			continue
		}
		stored := t.at(uint32(*slot))
		if (stored[0]^s[0])&shapeMask != 0 {
			continue
		}
		for w := 1; w < keyEnd; w++ {
			if stored[w] != s[w] {
				continue probe
			}
		}
		return slot
	}
}

// compare reports whether each of two states with one key covers the other.
func (t *Table) compare(stored []int64, s State) (storedCovers, newCovers bool) {
	counters := 1 + s.keyWords()
	_, storedCovers = t.guards.Subtract(stored[counters], s[counters])
	_, newCovers = t.guards.Subtract(s[counters], stored[counters])
	// Bounds are compared from the end, where states differ most.
	for w := len(s) - 1; w > counters && (storedCovers || newCovers); w-- {
		storedCovers, newCovers = storedCovers && stored[w] >= s[w], newCovers && s[w] >= stored[w]
	}
	return storedCovers, newCovers
}

func next(stored []int64) uint32 { return uint32(stored[0] >> 32) }

func setNext(stored []int64, address uint32) {
	stored[0] = int64(address)<<32 | int64(uint32(stored[0]))
}

// Covers reports whether a stored state covers s.
func (t *Table) Covers(s State) bool {
	for address := uint32(*t.slot(s)); address != 0; address = next(t.at(address)) {
		if covered, _ := t.compare(t.at(address), s); covered {
			return true
		}
	}
	return false
}

// Insert stores s, in place of all that it covers, unless it is covered itself.
// It reports whether it stored.
func (t *Table) Insert(s State) bool {
	slot := t.slot(s)
	var previous []int64
	replaced := false
	for address := uint32(*slot); address != 0; {
		stored := t.at(address)
		storedCovers, newCovers := t.compare(stored, s)
		switch {
		case storedCovers:
			return false
		case newCovers && replaced:
			stored[0] |= deadFlag
			setNext(previous, next(stored))
			address = next(stored)
			continue
		case newCovers:
			copy(stored[1:], s[1:])
			t.markFresh(address, stored)
			replaced = true
		}
		previous, address = stored, next(stored)
	}
	if !replaced {
		t.store(slot, s)
	}
	return true
}

// InsertAll inserts a run of states. It first touches the memory that each will
// need, so that the processor waits for all of it at once.
func (t *Table) InsertAll(words []int64) {
	mask, warmth := uint32(len(t.slots)-1), t.warmth
	for rest := words; len(rest) > 0; rest = rest[len(First(rest)):] {
		warmth += int64(t.slots[State(rest).Hash()&mask])
	}
	for rest := words; len(rest) > 0; rest = rest[len(First(rest)):] {
		if slot := t.slots[State(rest).Hash()&mask]; uint32(slot>>32) == State(rest).Hash() && slot != 0 {
			warmth += t.at(uint32(slot))[0]
		}
	}
	t.warmth = warmth
	for rest := words; len(rest) > 0; rest = rest[len(First(rest)):] {
		t.Insert(First(rest))
	}
}

func (t *Table) store(slot *uint64, s State) {
	last := len(t.chunks) - 1
	if last < 0 || len(t.chunks[last])+len(s) > chunkWords {
		t.chunks = append(t.chunks, make([]int64, 0, max(chunkWords, len(s))))
		if last++; last+1 >= 1<<(32-chunkBits) {
			panic("visited: one table is over 32 GiB")
		}
	}
	address := uint32(last+1)<<chunkBits | uint32(len(t.chunks[last]))
	t.chunks[last] = append(t.chunks[last], s...)
	stored := t.at(address)
	setNext(stored, uint32(*slot))
	t.markFresh(address, stored)
	if *slot == 0 {
		t.keys++
	}
	*slot = uint64(s.Hash())<<32 | uint64(address)
	if t.keys*8 > len(t.slots)*5 {
		t.grow()
	}
}

func (t *Table) markFresh(address uint32, stored []int64) {
	if stored[0]&freshFlag == 0 {
		stored[0] |= freshFlag
		t.fresh = append(t.fresh, address)
	}
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]uint64, 2*len(old))
	mask := uint32(len(t.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		i := uint32(slot>>32) & mask
		for t.slots[i] != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = slot
	}
}

// Drain appends to out the states stored since the last Drain that nothing has
// covered since, and counts them. Their hashes are not set.
func (t *Table) Drain(out []int64) (_ []int64, count int) {
	for _, address := range t.fresh {
		stored := t.at(address)
		stored[0] &^= freshFlag
		if stored[0]&deadFlag == 0 {
			out = append(out, First(stored)...)
			count++
		}
	}
	t.fresh = t.fresh[:0]
	return out, count
}
