package explore_test

import "testing"

func BenchmarkCheck(b *testing.B) {
	for _, c := range []struct{ name, file, flags string }{
		{"fence-any-6x5", "fence.star", "--timing any --require fresh --readers 6 --writers 5"},
		{"lease-any-6x6", "lease.star", "--timing any --require fresh --readers 6 --writers 6"},
		{"lease-bounded-3x3", "lease.star", "--readers 3 --writers 3"},
		{"two-level-bounded-2x2", "two-level.star", "--set local_ttl=1s"},
		{"double-delete-bounded-3x3", "double-delete.star", "--readers 3 --writers 3"},
	} {
		b.Run(c.name, func(b *testing.B) {
			strategy, opts := setUp(b, casePath(c.file), c.flags)
			for b.Loop() {
				stats := mustCheck(b, strategy, opts).Stats
				b.ReportMetric(float64(stats.States), "states")
				b.ReportMetric(stats.Seconds*1e9/float64(stats.Transitions), "ns/transition")
			}
		})
	}
}
