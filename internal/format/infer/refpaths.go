package infer

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/gamesave"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// RefPaths turns the paths that the user gave to --ref into hints.
type RefPaths struct {
	paths []string
	hints map[string][]*Hint // the hints that each path led to
}

// NewRefPaths returns the paths, such as "slot.owner", of the fields that hold references.
func NewRefPaths(paths []string) *RefPaths {
	return &RefPaths{paths: paths, hints: map[string][]*Hint{}}
}

// Mark adds to the hint of a component each path that starts with the component's name. As in a
// command, a path may leave out the package, and may have another letter case.
func (r *RefPaths) Mark(component string, hint *Hint) {
	for _, path := range r.paths {
		for _, name := range []string{component, names.Short(component)} {
			fields, ok := strings.CutPrefix(strings.ToLower(path)+".", strings.ToLower(name)+".")
			if !ok {
				continue
			}
			leaf := hint
			for field := range strings.FieldsFuncSeq(fields, func(c rune) bool { return c == '.' }) {
				leaf = leaf.Field(field)
			}
			leaf.Type = &schema.Type{Kind: schema.KindEntity}
			r.hints[path] = append(r.hints[path], leaf)
		}
	}
}

// Notices returns a warning for each path that made no field a reference. The types must have been
// inferred.
func (r *RefPaths) Notices() (notices []gamesave.Notice) {
	for _, path := range r.paths {
		applied := false
		for _, hint := range r.hints[path] {
			applied = applied || hint.Applied
		}
		if !applied {
			flag := gamesave.Options{Refs: []string{path}}.Flags()
			text := fmt.Sprintf("%s has no effect: no entity has that field, or it holds something other than ids", flag)
			notices = append(notices, gamesave.Notice{Text: text, Warning: true})
		}
	}
	return notices
}
