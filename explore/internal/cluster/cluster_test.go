package cluster

import "testing"

func TestSlotsAreThoseOfRedis(t *testing.T) {
	for key, want := range map[string]int{
		"product:123:val": 795, "product:123:fence": 14708, "{product:123}:val": 13203, "{product:123}:fence": 13203,
		"{}x": 10595, "a{}{b}": 15033, "a{{b}}c": 6215,
	} {
		if got := Slot(key); got != want {
			t.Errorf("Slot(%q) = %d, want %d", key, got, want)
		}
	}
}
