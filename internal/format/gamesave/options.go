package gamesave

import (
	"regexp"
	"strings"
)

// Options is what the user says about a save that cannot be guessed. Each field is a flag of the
// command line.
type Options struct {
	// Entities has JSON Pointers to the entities, in which * matches every item.
	Entities []string
	// ID is the key that holds an entity's id.
	ID string
	// Refs has the paths of the fields that hold ids of other entities, such as "slot.owner".
	Refs []string
}

// Flags returns the options as flags that can be pasted into a shell.
func (o Options) Flags() string {
	var flags []string
	for _, pointer := range o.Entities {
		flags = append(flags, "--entities "+shellQuote(pointer))
	}
	if o.ID != "" {
		flags = append(flags, "--id "+shellQuote(o.ID))
	}
	for _, path := range o.Refs {
		flags = append(flags, "--ref "+shellQuote(path))
	}
	return strings.Join(flags, " ")
}

var plainWord = regexp.MustCompile(`^[\w/.:-]+$`)

// shellQuote returns text as one word of a POSIX shell.
func shellQuote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
