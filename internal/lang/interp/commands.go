package interp

import (
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/capability"
)

// command is one row of the table that the parser, help, completion and the manual all read.
type command struct {
	name string
	// usage lists the forms of the command. Completion suggests their lower-case words.
	usage []string
	// summary is a lower-case phrase for the list that help shows.
	summary string
	// details describes the common case, in Markdown.
	details string
	// example is a script for the manual. A test runs it on the manual's example world.
	example string
	// notes lists the exceptions and limits, in Markdown. They follow the example.
	notes []string
	// related is a hint for a user who gets the form wrong, and may want another command.
	related string

	// parse reads what follows the command's name.
	parse     func(*parser) checker
	effect    effect
	placement placement
	// needs lists what the world must be able to do. Without one, the command fails with its reason.
	needs []capability.Capability
	// presentOnly marks a command that makes no sense inside at, even if it changes nothing.
	presentOnly bool
	// skipsUndo marks an edit that stays off the undo list, because it changes a setting and not data.
	skipsUndo bool
	// loops marks a command that "export edits" lists whole, in place of the edits that it makes.
	loops bool
	// softKeyword marks a command whose name can also be a component's or a variable's, and start an
	// expression at the prompt. Every new command sets it, so that old lines keep their meaning.
	softKeyword bool
	// nameOmitted marks a command that the user wrote without its name.
	nameOmitted bool
	// takes tells completion what the first argument is.
	takes argument
}

// effect says what a command does to the world.
type effect uint8

const (
	effectRead    effect = iota // The command changes nothing.
	effectEdit                  // The command runs in a read-write transaction.
	effectMayEdit               // The command's checker decides, by setting compiler.edits.
	effectControl               // The command changes time or the debugger, and is not itself an edit.
)

// placement says where a command is allowed.
type placement uint8

const (
	anywhere            placement = iota
	outsideSystems                // anywhere but in a system
	outsideTransactions           // not in a system, an atomic block or a watched script
	topLevel                      // not in any block
)

// argument is the kind of a command's first argument.
type argument uint8

const (
	argExpression       argument = iota
	argComponentLiteral          // a component with values, such as health{hp: 1}
	argDefinition                // the definition of a component
	argComponent
	argSystem
	argProcedure
	argCommand
	argHelpTopic    // a word that help knows
	argDropKind     // a word in droppable
	argBreakpoint   // when, on or before
	argExportFormat // a word in exportable
	argFile
)

// group is the commands of one topic. Help and the manual show it as a section.
type group struct {
	title    string
	intro    string
	commands []command
}

// commandTable lists the commands by topic, in the order that help and the manual show them.
type commandTable []group

// allCommands is the command language. To add a topic, write a file with a function that returns
// its group, and add a line here.
//
// Only the package's entry points may refer to this variable. Code that a command can reach uses
// parser.commands or interpreter.commands, because a direct reference is an initialization cycle.
var allCommands = commandTable{
	queryCommands(),
	editCommands(),
	timeCommands(),
	pastCommands(),
	scriptCommands(),
	prototypeCommands(),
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
