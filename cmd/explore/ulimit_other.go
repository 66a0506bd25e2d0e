//go:build !linux && !darwin

package main

import "math"

func addressSpaceAllowance() uint64 { return math.MaxInt64 }
