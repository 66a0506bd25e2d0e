package explore

import "github.com/stalemate/stalemate/internal/space"

// Without returns opts with these reductions turned off.
func Without(opts Options, off space.Reduction) Options {
	opts.off |= off
	return opts
}
