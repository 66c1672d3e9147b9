package backend

import (
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/schema"
)

// IDs spells a backend's entity ids. Files and the wire carry that text.
// Its methods are safe to call at any time, from any goroutine.
type IDs interface {
	// Style names the spelling in a world file.
	Style() string
	// Format returns text that starts with "@" and a digit.
	Format(schema.Entity) string
	Parse(text string) (schema.Entity, bool)
}

// Rewound marks a handle whose spawn was taken back by a rewind. Its id will be
// given out again, and the mark keeps it from reaching that other entity.
const Rewound schema.Entity = 1 << 63

// Sequential spells ids that count from 1: "@12", and "@12x" once [Unmade].
type Sequential struct{}

// Style implements [IDs].
func (Sequential) Style() string { return "sequential" }

// Format implements [IDs].
func (Sequential) Format(e schema.Entity) string {
	text := "@" + strconv.FormatUint(uint64(e&^Rewound), 10)
	if e&Rewound != 0 {
		text += "x"
	}
	return text
}

// Parse implements [IDs].
func (Sequential) Parse(text string) (schema.Entity, bool) {
	digits, ok := strings.CutPrefix(text, "@")
	digits, unmade := strings.CutSuffix(digits, "x")
	n, err := strconv.ParseUint(digits, 10, 63)
	e := schema.Entity(n)
	if unmade {
		e |= Rewound
	}
	return e, ok && err == nil && e != 0
}
