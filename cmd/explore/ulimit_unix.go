//go:build linux || darwin

package main

import (
	"math"
	"syscall"
)

// addressSpaceAllowance is the memory that "ulimit -v" leaves for data.
func addressSpaceAllowance() uint64 {
	const reserved, least = 3 << 29, 64 << 20 // Go and the C library reserve addresses that they never use
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil {
		return math.MaxInt64
	}
	return (max(limit.Cur, reserved+2*least) - reserved) / 2
}
