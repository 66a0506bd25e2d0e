package space

import (
	"encoding/binary"
	"math/bits"

	"github.com/stalemate/stalemate/internal/visited"
)

// A state's key is a byte that counts its actors, then the codes of its world and of each actor.

// A code is a number as a varint, its first byte lowest.
type code uint32

func codeOf(id uint32) code {
	var bytes [binary.MaxVarintLen32]byte
	binary.PutUvarint(bytes[:], uint64(id))
	return code(binary.LittleEndian.Uint32(bytes[:]))
}

// A packer holds the last word of a key, which is not yet full.
type packer struct {
	word uint64
	used uint // bits
}

func (p packer) add(out []int64, c code) (packer, []int64) {
	width := uint(bits.Len32(uint32(c))+7) &^ 7
	p.word |= uint64(c) << (p.used & 63)
	if p.used += width; p.used < 64 {
		return p, out
	}
	return packer{uint64(c) >> ((width + 64 - p.used) & 63), p.used - 64}, append(out, int64(p.word))
}

func (p packer) flush(out []int64) []int64 {
	if p.used > 0 {
		return append(out, int64(p.word))
	}
	return out
}

// pack appends a state's header, key and counters to out, and returns the key's length.
func (s *Space) pack(out []int64, w *World, members []member, counters int64) ([]int64, int) {
	start := len(out) + 1
	p, out := packer{uint64(len(members)), 8}.add(append(out, 0), w.code)
	for i := range members {
		p, out = p.add(out, members[i].code)
	}
	if out = p.flush(out); !s.uses(Covering) {
		out = append(out, counters)
	}
	return append(out, counters), len(out) - start
}

// packDirect appends the state that a direct route leads to from the loaded one.
func (st *Stepper) packDirect(out []int64, r *route, mover int, counters int64) []int64 {
	start, count, arriving := len(out), len(st.members), r.actor
	if mover >= 0 {
		count--
	}
	if arriving != 0 {
		count++
	}
	p, out := packer{uint64(count), 8}.add(append(out, 0), r.world)
	for i := range st.members {
		a := st.members[i].Actor
		if arriving != 0 && a.Hash > r.actorHash {
			p, out = p.add(out, arriving)
			arriving = 0
		}
		if i != mover {
			p, out = p.add(out, a.code)
		}
	}
	p, out = p.add(out, arriving)
	out = append(p.flush(out), counters)
	visited.State(out[start:]).Seal(len(out) - start - 2)
	return out
}
