package inspector

import (
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/schema"
)

// largeWorld is the number of entities at which the inspector stops scanning them all unless the
// user asks.
const largeWorld = link.LargeWorld

// session is the state that the panes share: the world's status and schema, what the user has
// selected, and the queue of commands.
type session struct {
	*link.Monitor
	catalog link.Feed[catalog]
	history changeLog
	// historyStart is the earliest tick that history held when it was last asked.
	historyStart int64
	// historyEnd is the last tick of a recording, and otherwise 0.
	historyEnd int64
	// lastSystem is the system that ran last, if the panes show a moment inside a past tick.
	lastSystem string

	selection selection
	backStack []selection // earlier selections, which Esc returns to
	marks     refs        // the entities that a bulk edit applies to
	pins      refs        // the entities that stay at the top of the list
	columns   []field     // the extra columns of the list
	filter    link.Code   // the condition that the listed entities meet, or nil
	dragged   schema.Ref  // the entity that the map's cursor keys move, if any

	focus         paneID
	previousFocus paneID
	size          image.Point
	zoomed        bool     // the focused pane fills the screen
	raised        []paneID // the panes in the order in which they last came to the front
	dialog        dialog   // the open dialog, or nil
	message       ui.Line  // the message line, below the panes
	log           logPane
	tour          tour

	// commands is the queue of commands given by key. The first is running.
	commands []queuedCommand
	// cancelAwait cancels the read that await started. It is nil if there is none.
	cancelAwait func()
	// typeAhead holds the keys and pastes that wait for the world to answer.
	typeAhead []tea.Msg
	// viewPending is true while the screen does not yet show the effect of the keys so far.
	viewPending bool
	// selectionPending is true if the data that is pending may change which entity is selected.
	selectionPending bool
	// editedAt is when the last key was pressed if that key changed a value, and nil otherwise.
	editedAt *time.Time
}

// selection is the selected entity or resource. The zero value selects nothing.
type selection struct {
	ref      schema.Ref
	resource string
}

func (s selection) key() string { return s.ref.ID + "/" + s.resource }

// raise brings a pane to the front of its slot, without giving it the focus.
func (s *session) raise(id paneID) {
	s.raised = slices.DeleteFunc(s.raised, func(other paneID) bool { return other == id })
	s.raised = append(s.raised, id)
}

func (s *session) focusPane(id paneID) {
	if id != s.focus {
		s.previousFocus = s.focus
		s.focus = id
	}
	s.raise(id)
}

// focusPrevious gives the focus back to the pane that had it before.
func (s *session) focusPrevious() { s.focusPane(s.previousFocus) }

// selectEntity selects e, and clears the back stack.
func (s *session) selectEntity(e schema.Ref) {
	s.selection = selection{ref: e}
	s.backStack = nil
}

// navigateTo opens an entity or resource in the entity pane, and pushes the old selection on the
// back stack.
func (s *session) navigateTo(to selection) {
	if s.selection.key() != to.key() && s.selection != (selection{}) {
		s.backStack = append(s.backStack, s.selection)
	}
	s.selection = to
	s.focusPane(entityID)
}

func (s *session) open(d dialog) { s.dialog = d }

func (s *session) closeDialog() { s.dialog = nil }

func (s *session) setMessage(color ui.Color, text string) {
	s.message = color.Text(strings.ReplaceAll(text, "\n", "  "))
}

func (s *session) isLargeWorld() bool { return s.Status.Entities >= largeWorld }

// needConnection is the [ui.Need] of a key that talks to the world. Like every need, it returns the
// reason why the key cannot work now, or "" if it can.
func (s *session) needConnection() string {
	if link.IsDisconnected(s.StatusErr) {
		return "the game is gone"
	}
	return ""
}

// needWritable is the [ui.Need] of a key that changes the world.
func (s *session) needWritable() string {
	if s.inPast() {
		return "this is the past, which cannot be changed; $ returns to now"
	}
	return s.needControl()
}

// needControl is the [ui.Need] of a key that changes the present, whatever the panes show.
func (s *session) needControl() string {
	if s.Status.ReadOnly {
		return "the world is read-only"
	}
	return s.needConnection()
}

// needCurrentView is the [ui.Need] of a key that acts on a value as the screen shows it. Such a key
// waits until the screen is up to date.
func (s *session) needCurrentView() string { return ui.Unless(s.viewPending, ui.Later)() }

// as returns v as a T, or else the zero T.
func as[T any](v any) T {
	t, _ := v.(T)
	return t
}
