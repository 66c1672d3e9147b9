package repl

import (
	"slices"
	"strings"
)

// command is one row of the table that dispatch, help, completion and the manual all read.
type command struct {
	name    string
	usage   []string
	summary string
	details string // Markdown
	example string // runs on the world of exampleWorld
	// related points to what else a user who gets the form wrong may be after.
	related string

	parse  func(*parser) planner
	effect effect
	place  place
	// lasting marks an edit that undo passes over, since it is a setting and not data.
	lasting bool
	// loops marks a command that export edits lists whole, in place of the edits in it.
	loops bool
	// takes is what the first argument is, for completion.
	takes argument
}

// effect is what a command does to the world.
type effect uint8

const (
	looks    effect = iota
	edits           // it is a transaction
	mayEdit         // its planner says whether it is
	controls        // it changes time or the debugger, outside any transaction
)

// place is where a command may stand.
type place uint8

const (
	anywhere       place = iota
	outsideSystems       // not in a system
	alone                // in neither a system nor an atomic block
	topLevel             // in no block at all
)

type group struct {
	title, intro string
	commands     []command
}

var groups []group

// The table is filled in here because its parsers, through blocks, refer back to it.
func init() {
	groups = []group{
		{"Look", "These change nothing.", lookCommands()},
		{"Edit", "Each is one transaction: it applies whole or not at all, and says what it changed.", editCommands()},
		{"Time", "These run systems, and find out what they did.", timeCommands()},
		{"Script", "A loop is not a transaction: each command in it is its own, unless atomic surrounds them.", scriptCommands()},
	}
}

// lookup returns the command with the name, in any letter case, or nil.
func lookup(name string) *command {
	for _, g := range groups {
		if i := slices.IndexFunc(g.commands, func(c command) bool { return strings.EqualFold(c.name, name) }); i >= 0 {
			return &g.commands[i]
		}
	}
	return nil
}

func commandNames() (all []string) {
	for _, g := range groups {
		for _, c := range g.commands {
			all = append(all, c.name)
		}
	}
	return all
}
