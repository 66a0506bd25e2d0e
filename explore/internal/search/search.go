// Package search visits every state that can be reached, level by level, on a
// pool of workers. It knows nothing of what the states mean.
//
// Each level is the set of new states that no other covers, and that set does
// not depend on which worker got where first.
package search

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/stalemate/stalemate/internal/visited"
)

// An Expander finds the successors of states. Each worker has its own.
type Expander interface {
	// Expand appends the successors of state to out.
	Expand(state visited.State, out []int64) []int64
}

// A Search is one run over a state space.
type Search struct {
	Workers []Expander
	Guards  visited.Guards
	// Proceed is asked before each level, while no worker runs, with the number
	// of states expanded so far.
	Proceed func(states int64) bool
	// Expanded is raised as states are expanded, for anyone who watches.
	Expanded *atomic.Int64
}

const (
	shardBits  = 6
	shardCount = 1 << shardBits
	batchWords = 256 // how much a worker gathers for a shard before it takes the lock
	checkEvery = 64  // states between looks at the context
)

// A shard owns the states whose hashes begin with its number.
type shard struct {
	sync.Mutex
	table    *visited.Table
	frontier []int64
	_        [24]byte // keeps two locks off one cache line
}

type worker struct {
	Expander
	successors []int64
	batches    [shardCount][]int64
}

type run struct {
	*Search
	shards  [shardCount]shard
	workers []*worker
}

// Run searches from the initial states. It reports whether it saw them all,
// which it has not if Proceed refused or ctx ended.
func (s *Search) Run(ctx context.Context, initial []visited.State) (complete bool) {
	r := &run{Search: s}
	for i := range r.shards {
		r.shards[i].table = visited.NewTable(s.Guards)
	}
	for _, expander := range s.Workers {
		r.workers = append(r.workers, &worker{Expander: expander})
	}
	for _, state := range initial {
		r.shards[shardOf(state)].table.Insert(state)
	}
	for states := int64(0); ; {
		var level atomic.Int64
		err := r.eachShard(ctx, func(_ *worker, i int) {
			shard, count := &r.shards[i], 0
			for _, w := range r.workers {
				shard.table.InsertAll(w.batches[i])
				w.batches[i] = w.batches[i][:0]
			}
			shard.frontier, count = shard.table.Drain(shard.frontier[:0])
			level.Add(int64(count))
		})
		switch {
		case err != nil:
			return false
		case level.Load() == 0:
			return true
		case !s.Proceed(states):
			return false
		}
		if r.eachShard(ctx, func(w *worker, i int) { r.expand(ctx, w, r.shards[i].frontier) }) != nil {
			return false
		}
		states += level.Load()
	}
}

func shardOf(state visited.State) uint32 { return state.Hash() >> (32 - shardBits) }

// eachShard shares out the shards among the workers. It fails if ctx has ended.
func (r *run) eachShard(ctx context.Context, work func(w *worker, shard int)) error {
	var pool errgroup.Group
	var taken atomic.Int32
	for _, w := range r.workers {
		pool.Go(func() error {
			for i := taken.Add(1) - 1; i < shardCount && ctx.Err() == nil; i = taken.Add(1) - 1 {
				work(w, int(i))
			}
			return ctx.Err()
		})
	}
	return pool.Wait()
}

func (r *run) expand(ctx context.Context, w *worker, frontier []int64) {
	for len(frontier) > 0 && ctx.Err() == nil {
		count := int64(0)
		for ; count < checkEvery && len(frontier) > 0; count++ {
			state := visited.First(frontier)
			frontier = frontier[len(state):]
			w.successors = w.Expand(state, w.successors[:0])
			r.deliver(w)
		}
		r.Expanded.Add(count)
	}
}

// deliver sorts a worker's successors into its batches, and inserts those that are full.
func (r *run) deliver(w *worker) {
	for rest := w.successors; len(rest) > 0; {
		state := visited.First(rest)
		rest = rest[len(state):]
		i := shardOf(state)
		w.batches[i] = append(w.batches[i], state...)
		// A busy shard can wait: the batch grows, and goes in at the next try.
		if shard := &r.shards[i]; len(w.batches[i]) >= batchWords && shard.TryLock() {
			shard.table.InsertAll(w.batches[i])
			shard.Unlock()
			w.batches[i] = w.batches[i][:0]
		}
	}
}
