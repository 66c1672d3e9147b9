package backend

import (
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/schema"
)

// IDs converts a backend's entity handles to and from text, which is what files and the wire carry.
// Its methods are safe to call at any time, from any goroutine.
type IDs interface {
	// Style is the name of the id format in a world file.
	Style() string
	// Format returns text that starts with "@" and a digit.
	Format(schema.Entity) string
	Parse(text string) (schema.Entity, bool)
}

// Rewound is a flag bit on the handle of an entity whose spawn was reverted by a rewind. The id
// will be reused, and the flag keeps the old handle from referring to the new entity.
const Rewound schema.Entity = 1 << 63

// Sequential formats ids that count from 1, such as "@12", or "@12x" with the [Rewound] flag.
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
	digits, rewound := strings.CutSuffix(digits, "x")
	n, err := strconv.ParseUint(digits, 10, 63)
	e := schema.Entity(n)
	if rewound {
		e |= Rewound
	}
	return e, ok && err == nil && e != 0
}

// Portable returns the ids to use in a world file. They differ from ids only for a game that has
// its own id format.
func Portable(ids IDs) IDs {
	if own, ok := ids.(interface{ Portable() IDs }); ok {
		return own.Portable()
	}
	return ids
}

// Unissued is greater than every entity handle that a world gives out. An [External] world uses it
// as its next id.
const Unissued schema.Entity = 1 << 61
