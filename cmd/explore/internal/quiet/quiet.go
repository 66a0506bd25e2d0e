// Package quiet silences the standard logger. Under "ulimit -v" Starlark logs a
// harmless notice as it starts; Go starts this package first, by its import path.
package quiet

import (
	"io"
	"log"
)

func init() { log.SetOutput(io.Discard) }
