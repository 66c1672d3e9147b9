// Package worldfile reads and writes world files, which are ecsctl's own format. The change feed
// shares its JSON forms of the clock, definitions and systems. docs/file-format.md is the
// specification.
//
// There are two readers. [Stream] is fast and uses little memory, but accepts only the exact layout
// that [Write] produces. [Read] accepts any layout, and gives errors a line and column.
package worldfile

const (
	formatName = "ecsctl-world"
	// version is the newest version of the format. Version 2 added the "definitions" section, and a
	// world that has none is still written as version 1.
	version = 2
)
