// Package enginetest is the conformance suite for an [engine.Session].
//
// The suite sends commands to the session's world, and chooses its cases by the session's
// capabilities. An engine's test calls [Run] once, with a function that starts the standard game:
//
//   - Three entities named a, b and c. Each has the component health, with the number field hp, which
//     starts at 10, 20 and 30. a and b also have position, with the number field x, which starts at 0.
//   - Two systems. First move adds 1 to every x, and then heal adds 1 to the hp of a.
//
// The game may be running when the suite attaches. A recording must hold at least 200 ticks of it.
package enginetest

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/capability"
)

// testCase is one behaviour that every session with the needed capabilities must have.
type testCase struct {
	name  string
	needs []capability.Capability
	run   func(*Client)
}

func needs(all ...capability.Capability) []capability.Capability { return all }

// Run checks a kind of session. open starts a new standard game and returns a session on it.
func Run(t *testing.T, open func(*testing.T) engine.Session) {
	for _, group := range [][]testCase{dataCases, timeCases} {
		for _, tc := range group {
			t.Run(tc.name, func(t *testing.T) {
				c := Attach(t, open(t))
				for _, needed := range tc.needs {
					if reason := c.capabilities().Reason(needed); reason != "" {
						t.Skipf("it lacks %s: %s", needed, reason)
					}
				}
				if c.capabilities().Can(capability.Pause) {
					c.Exec("pause")
				}
				tc.run(c)
			})
		}
	}
}
