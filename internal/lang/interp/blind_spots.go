package interp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// This file words what history cannot see: opaque values, whose insides are not compared, and
// components that are not recorded. A command says so before it gives its answer.

// maxListedBlindSpots is how many paths a message names.
const maxListedBlindSpots = 3

// opaquePaths appends the paths of the parts of t that can change without being seen to.
func opaquePaths(paths []string, path string, t *schema.Type) []string {
	switch {
	case t == nil:
	case t.Kind == schema.KindOpaque:
		// These values are compared whole, and refer to nothing that could be shown.
		isSelfContained := t.Name == "time.Time" || strings.HasPrefix(t.Name, "complex")
		if !isSelfContained && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	case t.Held != nil:
		for _, held := range t.Held.Seen() {
			paths = opaquePaths(paths, path, held)
		}
	case t.Elem != nil:
		return opaquePaths(paths, path, t.Elem)
	default:
		for _, f := range t.Fields {
			paths = opaquePaths(paths, path+value.Step(f.Name), f.Type)
		}
	}
	return paths
}

// opaquePathsIn returns the opaque parts of those of the tables that Go code can write to.
func opaquePathsIn(tables []*journal.Table) (paths []string) {
	for _, t := range tables {
		if t.Go != nil {
			paths = opaquePaths(paths, value.Root(t.Name), t.Type)
		}
	}
	return paths
}

// opaquePathsInUse returns the opaque parts of the components that some entity has, and of the resources.
func (r *runner) opaquePathsInUse() (paths []string) {
	for _, t := range r.tx().Tables() {
		if found := opaquePathsIn([]*journal.Table{t}); found != nil && r.tx().Len(t) > 0 {
			paths = append(paths, found...)
		}
	}
	return paths
}

// opaquePathsAt returns the opaque parts of a place, which may be a whole entity.
func (r *runner) opaquePathsAt(place query.Place) []string {
	switch {
	case place.Table == nil:
		return opaquePathsIn(r.tx().Components(place.Entity))
	case place.Table.Go == nil:
		return nil
	case place.Type != nil:
		return opaquePaths(nil, place.Path(), place.Type)
	}
	// The place is inside an interface, so only its value shows what it is.
	var paths []string
	value.Map(place.In(r.tx().Get(place.Table, place.Entity, column.Whole)), func(leaf any) any {
		if _, isOpaque := leaf.(schema.Opaque); isOpaque {
			paths = []string{place.Path()}
		}
		return leaf
	})
	return paths
}

// describeOpaque returns a phrase such as "sprite.image is opaque and not compared".
func describeOpaque(paths []string) string {
	if len(paths) == 1 {
		return paths[0] + " is opaque and not compared"
	}
	return listBriefly(paths) + " are opaque and not compared"
}

func listBriefly(items []string) string {
	if len(items) <= maxListedBlindSpots {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxListedBlindSpots], ", "), len(items)-maxListedBlindSpots)
}

// noteOpaque tells the user about the parts of a place that are not compared, and reports whether it has any.
func (r *runner) noteOpaque(place query.Place) bool {
	paths := r.opaquePathsAt(place)
	if paths != nil {
		r.note("%s", describeOpaque(paths))
	}
	return paths != nil
}

// noteUnrecorded tells the user if history is missing changes to a place. It returns the tick from
// which nothing is missing, and false if there is no such tick.
func (r *runner) noteUnrecorded(place query.Place) (since int64, recorded bool) {
	since = r.world.History().EarliestTick(r.tx().Meta.Clock)
	if r.can(capability.FullHistory) {
		return since, true
	}
	if !r.can(capability.ExactHistory) {
		r.note("%s", r.lacks(capability.FullHistory))
		return since, place.Table != nil && slices.Contains(r.recordedComponents(), place.Table.Name)
	}

	tables := []*journal.Table{place.Table}
	if place.Table == nil {
		tables = r.tx().Components(place.Entity)
	}
	requested := r.recordedComponents()
	var external, missing []string
	recorded = true
	for _, t := range tables {
		start, ok := r.world.RecordedFrom(t.Layout)
		since = max(since, min(start, r.tx().Meta.Tick))
		if t.External {
			external = append(external, names.Quote(t.Name))
		}
		if t.External && !slices.Contains(requested, t.Name) {
			missing = append(missing, names.Quote(t.Name))
		}
		recorded = recorded && ok
	}
	switch {
	case missing != nil:
		r.note("not recorded while the game runs; to follow it %s%s", message.RecordAdvice, strings.Join(missing, ", "))
	case !recorded:
		r.note("not recorded yet: recording begins when the game next runs a system")
	case external != nil && r.world.DefaultRecording() == core.EachTick:
		r.note("compared only once a tick while the game runs; to see each system's changes %s%s",
			message.RecordAdvice, strings.Join(external, ", "))
	}
	return since, recorded
}

// exportPast is like [query.Env.Export], for a value from history. An opaque value is given only by
// its type, because what it points to is the present.
func exportPast(env *query.Env, v any) any { return env.Export(withoutOpaqueValues(v)) }
