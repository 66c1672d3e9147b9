// Package hostile generates commands that try to exhaust a game's time and memory. Its test sends
// them to games in child processes, and checks that those survive.
//
// The commands come from the usage lines of the command table and from the list of functions, so a
// new command or function is covered as soon as it exists.
//
// This runs the long test, and reports the worst stall and the peak memory:
//
//	go test ./internal/testutil/hostile -run Survive -v -timeout 0 -commands 100000
package hostile
