package inspector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
)

// snapshot is an entity or a resource as it was read from the world.
type snapshot struct {
	repl.Entity
	selection selection   // what was asked for
	status    repl.Status // the world's status when it arrived
	inPast    bool
	// tick is the one at which Components were read. For a dead entity, that is when it was last seen alive.
	tick int64
	// expanded holds, by path, longer versions of the lists and maps that the game truncated.
	expanded map[string]any
}

// snapshotRequest describes a snapshot to read. It is a copy of the pane's state, so that the read
// can run on another goroutine.
type snapshotRequest struct {
	selection     selection
	withReferrers bool
	pages         map[string]paging
}

func (r snapshotRequest) key() string { return fmt.Sprint(r.selection.key(), r.withReferrers, r.pages) }

func (r snapshotRequest) read(ctx context.Context, conn repl.Conn) (snapshot, error) {
	var code link.Code
	switch {
	case r.selection.resource != "":
		code = link.Fill("show %", link.Raw(value.Root(r.selection.resource)))
	case r.withReferrers:
		code = link.Fill("show %", r.selection.ref)
	default:
		code = link.Fill("show % limit 0", r.selection.ref) // finding referrers scans the whole world
	}
	entity, err := link.Read[repl.Entity](ctx, conn, link.Window{}, code)
	if err != nil {
		return snapshot{}, err
	}

	out := snapshot{Entity: entity, selection: r.selection, expanded: map[string]any{}}
	for path, page := range r.pages {
		if err := out.expand(ctx, conn, path, page); err != nil {
			return snapshot{}, err
		}
	}
	return out, nil
}

// expand reads more of a collection that the game truncated: as much of a list as is unfolded, or
// all of a map.
func (s snapshot) expand(ctx context.Context, conn repl.Conn, path string, page paging) error {
	truncated := slices.ContainsFunc(s.Components, func(c repl.Component) bool {
		return c.Name == page.component && value.IsCut(c.Value)
	})
	if !truncated {
		return nil
	}

	place := s.address(path, page.selector)
	part := place
	if page.isList {
		part = link.Fill("%[:%]", place, page.items)
	}
	found, err := link.Eval[[]any](ctx, conn, link.Fill("[%, len(%)]", part, place))
	if _, refused := errors.AsType[*repl.Error](err); refused {
		return nil // the path was unfolded in another entity, or before the type changed
	}
	if err != nil {
		return err
	}

	collection, length := found[0], int(as[int64](found[1]))
	if items, ok := collection.([]any); ok && len(items) < length {
		items = append(items, value.More(length-len(items)))
		collection = items
	}
	s.expanded[path] = collection
	return nil
}

// address returns the code that names a value, given the path and the selector of its node.
func (s snapshot) address(path, selector string) link.Code {
	if s.selection.resource == "" {
		return link.Fill("%%", s.Ref, link.Raw(selector))
	}
	return link.Raw(path)
}
