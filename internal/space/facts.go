package space

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/stalemate/stalemate/model"
)

// Facts sums up the steps that have been taken in a space, in whatever order.
type Facts struct {
	// Under LazyFloors some reads are judged too harshly. So Behind and Backwards
	// are certain, and the other two are bounds.
	Behind, BehindAtMost      int
	Backwards, MaybeBackwards bool

	Hit     bool                 // some read was served from a cache
	Commit  bool                 // some version above 0 was committed
	Lines   map[int]bool         // the statements that ran
	Faults  map[model.Fault]bool // those that happened
	Scripts map[string]Script    // the atomics that touch several shared keys
	Mistake *model.Error         // the first in the file that the strategy made
	Cut     string               // why some schedule was not followed to its end

	needs Features
}

// A Script is one way that an atomic on the shared cache ran.
type Script struct {
	Line int
	Keys []string // distinct, in order
}

// Facts returns what is known so far. No Stepper may be running.
func (s *Space) Facts() Facts {
	facts := s.facts
	facts.Lines, facts.Faults, facts.Scripts = maps.Clone(facts.Lines), maps.Clone(facts.Faults), maps.Clone(facts.Scripts)
	return facts
}

// Cut records why a schedule was not followed to its end. The first reason in alphabetical order is kept.
func (s *Space) Cut(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.facts.cut(reason)
}

func (f *Facts) cut(reason string) {
	if reason != "" && (f.Cut == "" || reason < f.Cut) {
		f.Cut = reason
	}
}

// take adds an outcome to the facts, the first time that a state allows it.
func (s *Space) take(o *Outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o.taken.Store(true)
	f := &s.facts
	if f.needs |= o.needs; o.needs&^s.Features != 0 {
		return
	}
	if f.Lines == nil {
		f.Lines, f.Faults, f.Scripts = map[int]bool{}, map[model.Fault]bool{}, map[string]Script{}
	}
	f.Commit = f.Commit || o.world != nil && o.world.Highest > 0
	if read := o.Read; read != nil {
		f.Hit = f.Hit || read.Hit
		f.BehindAtMost, f.MaybeBackwards = max(f.BehindAtMost, read.Behind), f.MaybeBackwards || read.Backwards
		if !o.harsh {
			f.Behind, f.Backwards = max(f.Behind, read.Behind), f.Backwards || read.Backwards
		}
	}
	for _, node := range o.reached {
		for _, line := range node.Lines {
			f.Lines[line] = true
		}
	}
	for _, move := range o.Moves {
		for _, fault := range move.Faults() {
			f.Faults[fault] = true
		}
	}
	if len(o.script.Keys) > 1 {
		name := strings.Join(slices.Sorted(slices.Values(o.script.Keys)), "\x00")
		if known, ok := f.Scripts[name]; !ok || o.script.Line < known.Line {
			f.Scripts[name] = o.script
		}
	}
	if err := o.Err; err != nil && (f.Mistake == nil || cmp.Or(err.Line-f.Mistake.Line, cmp.Compare(err.Cause, f.Mistake.Cause)) < 0) {
		f.Mistake = err
	}
	f.cut(o.cut)
}
