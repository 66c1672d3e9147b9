package journal

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
)

// maxNamedBuiltins is the largest number of an engine's own types that a message names.
const maxNamedBuiltins = 5

// ListTables names tables for a message. An engine can have hundreds of types of its own, so more
// than a few of those are only counted.
func ListTables(tables []*Table) string {
	var own, builtin []string
	for _, t := range tables {
		if t.Builtin {
			builtin = append(builtin, names.Quote(t.Name))
		} else {
			own = append(own, names.Quote(t.Name))
		}
	}
	if len(builtin) <= maxNamedBuiltins {
		return strings.Join(append(own, builtin...), ", ")
	}
	counted := fmt.Sprintf("%d of the engine's types", len(builtin))
	if own == nil {
		return counted
	}
	return strings.Join(own, ", ") + " and " + counted
}
