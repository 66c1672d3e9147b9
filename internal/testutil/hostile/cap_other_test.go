//go:build !linux || race

package hostile_test

// capMemory does nothing, because either the system has no such limit or the race detector maps
// far more memory than the game uses. The test still checks the peak that the game reports.
func capMemory(uint64) error { return nil }
