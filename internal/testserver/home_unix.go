//go:build unix

package testserver

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
	"testing"
)

// postgresHome returns a directory for PostgreSQL and a way to run its programs
// there. They refuse to run as root, so root runs them as the user postgres.
func postgresHome(t testing.TB) (string, func(string, ...string) *exec.Cmd) {
	t.Helper()
	home, err := os.MkdirTemp("", "stalemate-postgres") //nolint:usetesting // another user cannot enter t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	var owner *syscall.Credential
	if os.Geteuid() == 0 {
		account, err := user.Lookup("postgres")
		if err != nil {
			t.Fatal(err)
		}
		uid, uidErr := strconv.Atoi(account.Uid)
		gid, gidErr := strconv.Atoi(account.Gid)
		if err := errors.Join(uidErr, gidErr, os.Chown(home, uid, gid)); err != nil {
			t.Fatal(err)
		}
		owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	return home, func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.SysProcAttr = home, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
}
