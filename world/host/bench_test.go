package host_test

import "testing"

// BenchmarkFrame measures a frame of three systems with no client.
func BenchmarkFrame(b *testing.B) {
	g := newGame()
	g.World().Resume()
	g.frame()
	b.ReportAllocs()
	for b.Loop() {
		g.frame()
	}
}
