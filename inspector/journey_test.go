package inspector

import (
	"context"
	"errors"
	"image"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/internal/testutil/transcript"
	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/render"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/world"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("ECSCTL_HISTORY", ""); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

const dungeon = `
define position { x: int, y: int }
define glyph { char: string = "?", color: string }
define health { hp: int = 10, max: int(1..999) = 10 }
define regenerate { perTurn: int = 1 }
define ai { kind: enum(wander, chase), target: entity?, alert: bool, speed: float = 1.5 }
define bag { items: [string], coins: map(int), note: string? }
define blocks
define resource weather { wind: float = 0.5 }
spawn @hero position{x: 1, y: 1} glyph{char: "@"} health{hp: 30, max: 30} bag{items: ["rope", "key", "rope"]}
spawn @orc position{x: 5, y: 1} glyph{char: "o", color: "green"} health{hp: 3, max: 8} ai{kind: "chase", target: @hero} blocks
spawn @door position{x: 9, y: 3} glyph{char: "+"} health{hp: 12, max: 20} regenerate{perTurn: 2} blocks
spawn @coin position{x: 5, y: 1} glyph{char: "$"}
system heal { set health.hp = min(health.max, health.hp + regenerate.perTurn) }
system drift { set position.y += 1 where ai.alert }
`

// journey is a user at the inspector. Each key is followed to its end before
// the next, and time passes only when the test says so.
type journey struct {
	testing.TB
	world  *world.World
	other  repl.Conn // a second client, to change and check the world behind the inspector's back
	screen *screen

	timers []func() tea.Msg
	// holdReplies keeps work in held, and does not do it.
	holdReplies bool
	held        []tea.Cmd
	quit        bool
	// lazyDraw draws the screen only when the test looks at it.
	lazyDraw bool
}

func paused(tb testing.TB, script string) *world.World {
	tb.Helper()
	w := world.New(world.KeepHistory())
	w.Pause()
	conn := transcript.Open(tb, w, repl.Options{})
	defer conn.Close()
	if _, err := conn.Exec(tb.Context(), repl.Request{Text: script, Script: true}); err != nil {
		tb.Fatal(err)
	}
	return w
}

func pausedRoguelike(tb testing.TB) *world.World {
	tb.Helper()
	w := world.New(world.KeepHistory(), world.Seed(1))
	if err := roguelike.New(w).Populate(true); err != nil {
		tb.Fatal(err)
	}
	w.Pause()
	return w
}

func connect(tb testing.TB, w *world.World, o repl.Options) repl.Conn {
	conn := open(tb, w, o)
	tb.Cleanup(func() { _ = conn.Close() })
	return conn
}

// start opens the inspector at 80x24 on the world of a script.
func start(tb testing.TB, script string) *journey {
	tb.Helper()
	return attach(tb, paused(tb, script), Options{})
}

func attach(tb testing.TB, w *world.World, o Options) *journey {
	tb.Helper()
	o.Target = "test"
	if o.Conn == nil {
		o.Conn = connect(tb, w, repl.Options{})
	}
	j := &journey{TB: tb, world: w, other: connect(tb, w, repl.Options{})}
	loop := ui.NewLoop(tb.Context())
	loop.Now = func() time.Time { return time.Time{} }
	loop.Every = func(_ time.Duration, fire func() tea.Msg) tea.Cmd {
		j.timers = append(j.timers, fire)
		return nil
	}
	conn := link.Open(o.Conn, o.Redial)
	tb.Cleanup(func() { _ = conn.Close() })
	j.screen = newScreen(loop, conn, o)
	j.do(j.screen.Init())
	return j.resize(80, 24)
}

func (j *journey) do(cmd tea.Cmd) {
	if cmd != nil {
		j.send(cmd())
	}
}

func (j *journey) send(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.BatchMsg:
		for _, cmd := range msg {
			j.do(cmd)
		}
		return
	case tea.QuitMsg:
		j.quit = true
	}
	_, cmd := j.screen.Update(msg)
	if !j.lazyDraw {
		j.screen.View()
	}
	if j.holdReplies {
		j.held = append(j.held, cmd)
		return
	}
	j.do(cmd)
}

// pressBeforeReplies presses keys before any reply comes.
func (j *journey) pressBeforeReplies(text string) *journey {
	j.holdReplies = true
	return j.press(text)
}

// deliverReplies gives the replies that are due, and those that follow, oldest first.
func (j *journey) deliverReplies() *journey {
	for len(j.held) > 0 && !j.quit {
		cmd := j.held[0]
		j.held = j.held[1:]
		j.do(cmd)
	}
	j.holdReplies = false
	return j
}

func (j *journey) resize(w, h int) *journey {
	j.send(tea.WindowSizeMsg{Width: w, Height: h})
	return j
}

// keys turns text into what a terminal would send, and that into keys. A name in angle brackets is a special key.
func keys(text string) (all []tea.KeyPressMsg) {
	special := map[string]string{
		"enter": "\r", "esc": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "backspace": "\x7f", "alt+enter": "\x1b\r",
		"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "pgup": "\x1b[5~", "pgdown": "\x1b[6~", "end": "\x1b[F",
	}
	for c := 'a'; c <= 'z'; c++ {
		special["ctrl+"+string(c)] = string(c - 'a' + 1)
	}
	var decoder uv.EventDecoder
	for text != "" {
		first, _ := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
		sent, rest := first, text[len(first):]
		if name, after, ok := strings.Cut(rest, ">"); ok && first == "<" && special[name] != "" {
			sent, rest = special[name], after
		}
		_, event := decoder.Decode([]byte(sent))
		all, text = append(all, tea.KeyPressMsg(event.(uv.KeyPressEvent))), rest
	}
	return all
}

func (j *journey) press(text string) *journey {
	for _, key := range keys(text) {
		j.send(key)
	}
	return j
}

// wait lets the timers that are set go off.
func (j *journey) wait() *journey {
	timers := j.timers
	j.timers = nil
	for _, fire := range timers {
		if msg := fire(); msg != nil {
			j.send(msg)
		} else {
			j.timers = append(j.timers, fire)
		}
	}
	return j
}

// otherClientRuns runs commands as another client, and lets the inspector notice.
func (j *journey) otherClientRuns(commands string) *journey {
	j.Helper()
	if _, err := j.other.Exec(j.Context(), repl.Request{Text: commands}); err != nil {
		j.Fatal(err)
	}
	return j.wait()
}

func (j *journey) text() string { return ansi.Strip(j.screen.View().Content) }

// squeezed is the screen with single spaces, so that a test need not know the width of a column.
func (j *journey) squeezed() string {
	lines := strings.Split(j.text(), "\n")
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	return strings.Join(lines, "\n")
}

// sees fails unless the screen has the texts, in this order.
func (j *journey) sees(texts ...string) *journey {
	j.Helper()
	rest := j.squeezed()
	for _, text := range texts {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		if !found {
			j.Fatalf("no %q on the screen, in its place:\n%s", text, j.text())
		}
	}
	return j
}

func (j *journey) seesNo(text string) *journey {
	j.Helper()
	if strings.Contains(j.squeezed(), text) {
		j.Fatalf("%q is on the screen:\n%s", text, j.text())
	}
	return j
}

// cells returns the screen as a terminal would hold it.
func (j *journey) cells() uv.ScreenBuffer {
	buffer := uv.NewScreenBuffer(j.screen.size.X, j.screen.size.Y)
	uv.NewStyledString(j.screen.View().Content).Draw(buffer, buffer.Bounds())
	return buffer
}

// textWithStyle returns the text of the cells that a test picks, with single spaces.
func (j *journey) textWithStyle(pick func(uv.Style) bool) string {
	var text strings.Builder
	cells := j.cells()
	for y := range cells.Height() {
		for x := range cells.Width() {
			if cell := cells.CellAt(x, y); cell != nil && pick(cell.Style) {
				text.WriteString(cell.Content)
			} else {
				text.WriteByte(' ')
			}
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func (j *journey) onBackground(bg ui.Color) string {
	sample := uv.NewScreenBuffer(1, 1)
	uv.NewStyledString(j.screen.theme.Render(ui.Plain.Text("x").On(bg))).Draw(sample, sample.Bounds())
	return j.textWithStyle(func(s uv.Style) bool { return s.Bg == sample.CellAt(0, 0).Style.Bg })
}

// cursorOn fails unless the highlighted row has the text.
func (j *journey) cursorOn(text string) *journey {
	j.Helper()
	if row := j.onBackground(ui.Selected); !strings.Contains(row, text) {
		j.Fatalf("the cursor is on %q, not %q:\n%s", row, text, j.text())
	}
	return j
}

// moveDownTo moves down to the row that starts with some text.
func (j *journey) moveDownTo(text string) *journey {
	j.Helper()
	for range 100 {
		if strings.HasPrefix(strings.TrimLeft(j.onBackground(ui.Selected), "▾▸ "), text) {
			return j
		}
		j.press("j")
	}
	return j.cursorOn(text)
}

func (j *journey) find(text string) image.Point {
	j.Helper()
	lines := strings.Split(j.text(), "\n")
	y := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, text) })
	if y < 0 {
		j.Fatalf("no %q on the screen:\n%s", text, j.text())
	}
	before, _, _ := strings.Cut(lines[y], text)
	return image.Pt(ansi.StringWidth(before), y)
}

func (j *journey) click(text string) *journey {
	j.Helper()
	at := j.find(text)
	j.send(tea.MouseClickMsg{X: at.X, Y: at.Y, Button: tea.MouseLeft})
	return j
}

// worldHas fails unless an expression has a value in the world.
func (j *journey) worldHas(expression, want string) *journey {
	j.Helper()
	results, err := j.other.Exec(j.Context(), repl.Request{Text: "print " + expression})
	if err != nil {
		j.Fatal(err)
	}
	if got := render.Text(results[0]); got != want {
		j.Fatalf("%s is %s, want %s:\n%s", expression, got, want, j.text())
	}
	return j
}

var errStalled = errors.New("the game has not answered")

// spy is a connection that a test can listen to, change the replies of, and cut.
type spy struct {
	repl.Conn
	requests []repl.Request
	replied  func(repl.Request, []repl.Result)
	cut      bool
	stalled  bool
	closed   int
}

func (s *spy) Exec(ctx context.Context, req repl.Request) ([]repl.Result, error) {
	if s.cut {
		return nil, repl.ErrDisconnected
	}
	if s.stalled {
		return nil, errStalled
	}
	s.requests = append(s.requests, req)
	results, err := s.Conn.Exec(context.WithoutCancel(ctx), req) // as when a reply is already on its way
	if s.replied != nil {
		s.replied(req, results)
	}
	return results, err
}

func (s *spy) Status(ctx context.Context) (repl.Status, error) {
	if s.cut {
		return repl.Status{}, repl.ErrDisconnected
	}
	if s.stalled {
		return repl.Status{}, errStalled
	}
	return s.Conn.Status(ctx)
}

func (s *spy) Close() error {
	s.closed++
	return s.Conn.Close()
}

func spyOn(tb testing.TB, w *world.World) (*journey, *spy) {
	tb.Helper()
	s := &spy{Conn: connect(tb, w, repl.Options{})}
	return attach(tb, w, Options{Conn: s}), s
}
