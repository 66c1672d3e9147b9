// Package scripts holds example scripts in the command language.
package scripts

import "embed"

// FS has the scripts, each of which begins by saying what it does and how to run it.
//
//go:embed *.ecs
var FS embed.FS
