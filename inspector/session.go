package inspector

import (
	"context"
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// largeWorld is the number of entities from which nothing reads them all unless the user asks.
const largeWorld = 10_000

// session is what the panes share: the world, what the user has chosen in it, and the ways to act.
type session struct {
	*link.Monitor
	catalog link.Feed[catalog]
	history changeLog

	selection selection
	backStack []selection // where Esc goes back to
	marks     refs
	pins      refs
	columns   []field
	// filter is the condition that the listed entities meet, if any.
	filter link.Code

	focus, previousFocus paneID
	size                 image.Point
	zoomed               bool
	// raised orders the panes by when they last came to the front of their slot.
	raised  []paneID
	dialog  dialog
	message ui.Line
	log     logPane

	commands []queuedCommand // the first is running
	// cancelAwait ends the read that later keys wait for, if there is one.
	cancelAwait func()
	// typeAhead has the keys and pastes that wait for the world.
	typeAhead []tea.Msg
	// viewPending means that the screen is yet to show what the keys so far have done,
	// and landing that this includes which entity is selected.
	viewPending, selectionPending bool
	// editedAt is when the last key was pressed, if it changed a value.
	editedAt *time.Time
	// dragged is the entity that the map's cursor keys move, if any.
	dragged schema.Ref
}

// selection is the selected entity or resource, or neither.
type selection struct {
	ref      schema.Ref
	resource string
}

func (s selection) key() string { return s.ref.ID + "/" + s.resource }

// refs is a set of entities, in the order they were added.
type refs []schema.Ref

func (r refs) index(e schema.Ref) int {
	return slices.IndexFunc(r, func(other schema.Ref) bool { return other.ID == e.ID })
}

func (r refs) has(e schema.Ref) bool { return r.index(e) >= 0 }

func (r refs) toggled(e schema.Ref) refs {
	if i := r.index(e); i >= 0 {
		return slices.Concat(r[:i], r[i+1:])
	}
	return append(slices.Clip(r), e)
}

func (r refs) asList() []any {
	list := make([]any, len(r))
	for i, e := range r {
		list[i] = e
	}
	return list
}

func (s *session) raise(id paneID) {
	s.raised = append(slices.DeleteFunc(s.raised, func(other paneID) bool { return other == id }), id)
}

func (s *session) focusPane(id paneID) {
	if id != s.focus {
		s.focus, s.previousFocus = id, s.focus
	}
	s.raise(id)
}

// focusPrevious gives the focus back to the pane that had it before.
func (s *session) focusPrevious() { s.focusPane(s.previousFocus) }

func (s *session) selectEntity(e schema.Ref) { s.selection, s.backStack = selection{ref: e}, nil }

// navigateTo opens something in the entity pane, remembering the way back.
func (s *session) navigateTo(to selection) {
	if s.selection.key() != to.key() && s.selection != (selection{}) {
		s.backStack = append(s.backStack, s.selection)
	}
	s.selection = to
	s.focusPane(entityID)
}

func (s *session) open(d dialog) { s.dialog = d }

func (s *session) close() { s.dialog = nil }

func (s *session) setMessage(color ui.Color, text string) {
	s.message = color.Text(strings.ReplaceAll(text, "\n", "  "))
}

func (s *session) isLargeWorld() bool { return s.Status.Entities >= largeWorld }

// needConnection and writable are what most keys need.
func (s *session) needConnection() string {
	if link.IsDisconnected(s.StatusErr) {
		return "the game is gone"
	}
	return ""
}

func (s *session) needWritable() string {
	if s.Status.ReadOnly {
		return "the world is read-only"
	}
	return s.needConnection()
}

// needCurrentView is the need of a key that acts on what the screen says a value is.
func (s *session) needCurrentView() string { return ui.Unless(s.viewPending, ui.Later)() }

// listing reads the rows of a command such as systems, each by the names of its columns.
func listing(ctx context.Context, conn repl.Conn, w link.Window, command string) ([]map[string]any, error) {
	rows, err := link.Read[repl.Rows](ctx, conn, w, link.Raw(command))
	all := make([]map[string]any, len(rows.Rows))
	for n, row := range rows.Rows {
		all[n] = map[string]any{}
		for i, name := range rows.Columns {
			all[n][name] = row[i]
		}
	}
	return all, err
}

// as returns v as a T, or else the zero T.
func as[T any](v any) T {
	t, _ := v.(T)
	return t
}
