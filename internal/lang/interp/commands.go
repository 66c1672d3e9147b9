package interp

import "strings"

// command is one row of the table that dispatch, help, completion and the manual all read.
type command struct {
	name    string
	usage   []string
	summary string
	details string // Markdown
	example string // runs on the world of exampleWorld
	// related points to what else a user who gets the form wrong may be after.
	related string

	parse     func(*parser) planner
	effect    effect
	placement placement
	// skipsUndo marks an edit that undo passes over, since it is a setting and not data.
	skipsUndo bool
	// loops marks a command that export edits lists whole, in place of the edits in it.
	loops bool
	// takes is what the first argument is, for completion.
	takes argument
}

// effect is what a command does to the world.
type effect uint8

const (
	effectRead    effect = iota
	effectEdit           // it is a transaction
	effectMayEdit        // its planner says whether it is
	effectControl        // it changes time or the debugger, outside any transaction
)

// placement is where a command may stand.
type placement uint8

const (
	anywhere            placement = iota
	outsideSystems                // not in a system
	outsideTransactions           // in neither a system nor an atomic block
	topLevel                      // in no block at all
)

type group struct {
	title, intro string
	commands     []command
}

// commandTable lists the commands by topic, in the order that help and the manual show them.
type commandTable []group

// allCommands is the command language. To add a topic, write a file with a function that returns
// its group, and add a line here.
//
// Only the package's entry points may refer to this variable. Code that a command can reach uses
// parser.commands or interpreter.commands, because a direct reference is an initialization cycle.
var allCommands = commandTable{
	lookCommands(),
	editCommands(),
	timeCommands(),
	scriptCommands(),
}

// lookup returns the command with the given name, in any letter case, or nil.
func (table commandTable) lookup(name string) *command {
	for _, g := range table {
		for i := range g.commands {
			if strings.EqualFold(g.commands[i].name, name) {
				return &g.commands[i]
			}
		}
	}
	return nil
}

// names returns the name of every command.
func (table commandTable) names() []string {
	var all []string
	for _, g := range table {
		for _, cmd := range g.commands {
			all = append(all, cmd.name)
		}
	}
	return all
}
