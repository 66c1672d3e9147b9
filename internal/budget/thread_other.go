//go:build !linux

package budget

// readThreadUsage returns no usage, because this system does not give it for one thread.
func readThreadUsage() threadUsage { return threadUsage{} }
