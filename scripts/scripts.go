// Package scripts holds example scripts in ecsctl's command language. It embeds them so that
// its test can run each one.
package scripts

import "embed"

// FS holds the scripts. Each one begins by saying what it does and how to run it.
//
//go:embed *.ecs
var FS embed.FS
