package inspector

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/inspector/internal/link"
	"github.com/ecsctl/ecsctl/inspector/internal/prompt"
	"github.com/ecsctl/ecsctl/inspector/internal/ui"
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

	subject subject
	trail   []subject // where Esc goes back to
	marks   refs
	pins    refs
	columns []field
	// filter is the condition that the listed entities meet, if any.
	filter link.Code

	focus, cameFrom paneID
	size            image.Point
	zoomed          bool
	// raised orders the panes by when they last came to the front of their slot.
	raised  []paneID
	dialog  dialog
	message ui.Line
	log     logPane

	orders []order // the first is running
	// saved is the version of the world that a file holds. saving means that the next status is it.
	saved  uint64
	saving bool
}

// subject is the selected entity or resource, or neither.
type subject struct {
	ref      schema.Ref
	resource string
}

func (s subject) key() string { return s.ref.ID + "/" + s.resource }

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

func (r refs) value() []any {
	list := make([]any, len(r))
	for i, e := range r {
		list[i] = e
	}
	return list
}

func (s *session) raise(id paneID) {
	s.raised = append(slices.DeleteFunc(s.raised, func(other paneID) bool { return other == id }), id)
}

func (s *session) show(id paneID) {
	if id != s.focus {
		s.focus, s.cameFrom = id, s.focus
	}
	s.raise(id)
}

// leave gives the focus back to the pane that had it before.
func (s *session) leave() { s.show(s.cameFrom) }

func (s *session) choose(e schema.Ref) { s.subject, s.trail = subject{ref: e}, nil }

// visit opens something in the entity pane, remembering the way back.
func (s *session) visit(to subject) {
	if s.subject.key() != to.key() && s.subject != (subject{}) {
		s.trail = append(s.trail, s.subject)
	}
	s.subject = to
	s.show(entityID)
}

func (s *session) open(d dialog) { s.dialog = d }

func (s *session) close() { s.dialog = nil }

func (s *session) say(color ui.Color, text string) {
	s.message = color.Text(strings.ReplaceAll(text, "\n", "  "))
}

func (s *session) large() bool { return s.Status.Entities >= largeWorld }

// connected and writable are what most keys need.
func (s *session) connected() string {
	if link.Lost(s.Trouble) {
		return "the game is gone"
	}
	return ""
}

func (s *session) writable() string {
	if s.Status.ReadOnly {
		return "the world is read-only"
	}
	return s.connected()
}

// order is a command given by key.
type order struct {
	code link.Code
	done func([]repl.Result, error)
}

// run sends a command after those before it, and shows it as the user could have typed it.
func (s *session) run(template string, args ...any) { s.send(link.Fill(template, args...)) }

func (s *session) send(code link.Code) { s.runThen(code, nil) }

func (s *session) runThen(code link.Code, done func([]repl.Result, error)) {
	if s.orders = append(s.orders, order{code, done}); len(s.orders) == 1 {
		s.next()
	}
}

func (s *session) next() {
	o := s.orders[0]
	ui.Go(s.Loop, func(ctx context.Context) ([]repl.Result, error) {
		return s.Conn.Exec(ctx, o.code.Request())
	}, func(results []repl.Result, err error) {
		s.report(o.code.String(), results, err)
		if s.orders = s.orders[1:]; len(s.orders) > 0 {
			s.next()
		}
		if o.done != nil {
			o.done(results, err)
		}
		s.Refresh()
	})
}

// report puts a command and its results in the log, and their gist on the message line.
func (s *session) report(command string, results []repl.Result, err error) {
	echo := prompt.Echo(command)
	s.log.print(echo...)
	var gist []ui.Line
	for _, result := range results {
		lines := prompt.Result(result)
		s.log.print(lines...)
		if _, table := result.(repl.Rows); !table {
			gist = append(gist, lines[0])
		}
	}
	if err != nil {
		lines := prompt.Error(errors.New(link.Message(err)))
		s.log.print(lines...)
		gist = lines[:1]
	}
	slices.Reverse(gist) // the outcome matters more than the warnings before it
	outcome, least := ui.Spaced(3, gist...), 60
	if err != nil {
		least = 20
	}
	s.message = ui.Spaced(3, echo[0].Fit(max(s.size.X-outcome.Width()-5, least)), outcome)
}

// fetch reads something once, and shows the error if that fails.
func fetch[V any](s *session, read func(context.Context, repl.Conn) (V, error), done func(V)) {
	ui.Go(s.Loop, func(ctx context.Context) (V, error) { return read(ctx, s.Conn) }, func(v V, err error) {
		if err != nil {
			s.say(ui.Red, link.Message(err))
			return
		}
		done(v)
	})
}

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
