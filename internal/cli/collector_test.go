package cli

import "testing"

func TestALargerHeapGathersLessGarbageForItsSize(t *testing.T) {
	for megabytes, want := range map[uint64]int{0: 250, 100: 250, 400: 100, 800: 50, 8000: 50} {
		if got := gcPercent(megabytes << 20); got != want {
			t.Errorf("%d MB may grow by %d%%, want %d%%", megabytes, got, want)
		}
	}
}
