//go:build !race

package hostile_test

import "syscall"

// capMemory makes this process die if it uses more than the given memory.
func capMemory(bytes uint64) error {
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: bytes, Max: bytes})
}
