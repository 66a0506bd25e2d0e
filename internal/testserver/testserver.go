// Package testserver starts Redis, memcached and PostgreSQL for tests, each on
// a loopback port of its own, and stops them when the test ends.
//
// A test whose server is not installed is skipped, or fails if the environment
// variable STALEMATE_REQUIRE_TOOLS is set.
package testserver

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/bradfitz/gomemcache/memcache"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
)

// Password is what Redis and PostgreSQL ask for. It is in their URLs.
const Password = "open-sesame"

const (
	loopback = "127.0.0.1"
	patience = 60 * time.Second
)

// Redis starts a server and returns its URL.
func Redis(t testing.TB) string {
	t.Helper()
	program, port := find(t, "redis-server"), freePort(t)
	address := net.JoinHostPort(loopback, port)
	cmd := exec.Command(program, "--bind", loopback, "--port", port, "--requirepass", Password, "--save", "", "--dir", t.TempDir())
	serve(t, cmd, os.Kill, address, func() error {
		client := redis.NewClient(&redis.Options{Addr: address, Password: Password})
		defer func() { _ = client.Close() }()
		return client.Ping(t.Context()).Err()
	})
	return "redis://:" + Password + "@" + address
}

// Memcached starts a server and returns its address.
func Memcached(t testing.TB) string {
	t.Helper()
	program, port := find(t, "memcached"), freePort(t)
	address := net.JoinHostPort(loopback, port)
	// The user matters only to root, whom memcached refuses to run as.
	cmd := exec.Command(program, "-l", loopback, "-p", port, "-U", "0", "-t", "1", "-u", "nobody")
	serve(t, cmd, os.Kill, address, func() error {
		client := memcache.New(address)
		defer func() { _ = client.Close() }()
		return client.Ping()
	})
	return address
}

// Postgres starts a server and returns its URL.
func Postgres(t testing.TB) string {
	t.Helper()
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is well formed
	initdb := find(t, "initdb", debian...)
	home, command := postgresHome(t)
	data, secret := filepath.Join(home, "data"), filepath.Join(home, "password")
	if err := os.WriteFile(secret, []byte(Password), 0o644); err != nil {
		t.Fatal(err)
	}
	create := command(initdb, "-D", data, "-U", "tester", "-A", "md5", "--pwfile", secret, "--no-sync", "--no-locale")
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	port := freePort(t)
	address := net.JoinHostPort(loopback, port)
	url := "postgres://tester:" + Password + "@" + address + "/postgres?sslmode=disable"
	cmd := command(filepath.Join(filepath.Dir(initdb), "postgres"), "-D", data, "-h", loopback, "-p", port, "-k", "", "-F")
	serve(t, cmd, os.Interrupt, address, func() error {
		conn, err := pgx.Connect(t.Context(), url)
		if err != nil {
			return err
		}
		return conn.Close(t.Context())
	})
	return url
}

// find returns the path of a program that is on the PATH or at one of the other places.
func find(t testing.TB, name string, elsewhere ...string) string {
	t.Helper()
	for _, candidate := range append([]string{name}, elsewhere...) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	if os.Getenv("STALEMATE_REQUIRE_TOOLS") != "" {
		t.Fatalf("%s is not installed, and STALEMATE_REQUIRE_TOOLS is set", name)
	}
	t.Skipf("%s is not installed: install redis-server, memcached and postgresql to run this test", name)
	return ""
}

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// serve starts cmd, waits until it listens and answers, and has it sent stop when the test ends.
func serve(t testing.TB, cmd *exec.Cmd, stop os.Signal, address string, answers func() error) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	running, exited := context.WithCancel(context.Background())
	go func() {
		_ = cmd.Wait() // being stopped is its usual end
		exited()
	}()
	t.Cleanup(func() {
		if cmd.Process.Signal(stop) != nil {
			_ = cmd.Process.Kill()
		}
		<-running.Done()
	})
	for deadline := time.Now().Add(patience); running.Err() == nil && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		var socket net.Conn
		if socket, err = net.Dial("tcp", address); err == nil {
			_ = socket.Close()
			if err = answers(); err == nil {
				return
			}
		}
	}
	output, _ := os.ReadFile(log.Name())
	t.Fatalf("%s did not start: %v\n%s", cmd.Path, err, output)
}
