//go:build !unix

package testserver

import (
	"os/exec"
	"testing"
)

// postgresHome returns a directory for PostgreSQL and a way to run its programs.
func postgresHome(t testing.TB) (string, func(string, ...string) *exec.Cmd) {
	return t.TempDir(), exec.Command
}
