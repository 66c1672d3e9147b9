package inspector

import (
	"image"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/internal/tui/link"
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

// journey drives the inspector as a user would. It finishes all the work that a key starts before
// it sends the next key, and timers fire only when the test calls wait.
type journey struct {
	testing.TB
	world  *world.World
	other  repl.Conn // a second client, to change and check the world behind the inspector's back
	screen *screen

	timers []func() tea.Msg
	// holdReplies makes send collect commands in held, without running them.
	holdReplies bool
	held        []tea.Cmd
	quit        bool
	// lazyDraw draws the screen only when the test looks at it.
	lazyDraw bool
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

// attach opens the inspector at 80x24 on w.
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

// pressBeforeReplies presses keys, and holds back the world's replies until deliverReplies is called.
func (j *journey) pressBeforeReplies(text string) *journey {
	j.holdReplies = true
	return j.press(text)
}

// deliverReplies runs the held commands, and those that they lead to, oldest first.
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

// parseKeys converts text to key presses, by decoding what a terminal would send for it. A name in
// angle brackets, such as <enter>, is a special key.
func parseKeys(text string) (all []tea.KeyPressMsg) {
	special := map[string]string{
		"enter": "\r", "esc": "\x1b", "tab": "\t", "shift+tab": "\x1b[Z", "backspace": "\x7f",
		"alt+enter": "\x1b\r",
		"up":        "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
		"pgup": "\x1b[5~", "pgdown": "\x1b[6~", "end": "\x1b[F",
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
		all = append(all, tea.KeyPressMsg(event.(uv.KeyPressEvent)))
		text = rest
	}
	return all
}

func (j *journey) press(text string) *journey {
	for _, key := range parseKeys(text) {
		j.send(key)
	}
	return j
}

// wait fires the timers that are set.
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
