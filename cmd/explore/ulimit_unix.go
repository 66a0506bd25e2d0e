//go:build linux || darwin

package main

import (
	"math"
	"syscall"
)

// addressSpaceAllowance is the memory that "ulimit -v" leaves for data. Go
// reserves about a gibibyte of addresses that it never uses.
func addressSpaceAllowance() uint64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil {
		return math.MaxInt64
	}
	return limit.Cur / 3
}
