package main

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/examples/roguelike"
	"github.com/ecsctl/ecsctl/world"
)

const tickLength = time.Second / roguelike.Rate

// moves maps each movement key to its direction.
var moves = map[string]struct{ dx, dy int }{
	"y": {-1, -1}, "k": {0, -1}, "u": {1, -1},
	"h": {-1, 0}, ".": {0, 0}, "l": {1, 0},
	"b": {-1, 1}, "j": {0, 1}, "n": {1, 1},
	"left": {-1, 0}, "right": {1, 0}, "up": {0, -1}, "down": {0, 1},
}

// play runs the game on the terminal until the user quits or ctx ends.
func play(ctx context.Context, w *world.World, game *roguelike.Game) error {
	s := &screen{world: w, game: game}
	program := tea.NewProgram(s, tea.WithoutSignalHandler())
	stopWatching := context.AfterFunc(ctx, program.Quit)
	defer stopWatching()
	if _, err := program.Run(); err != nil {
		return err
	}
	return s.err
}

// screen is the Bubble Tea model that runs the game loop. It ticks and reads the
// world on every frame, paused or not, so that a client's edit shows at once.
type screen struct {
	world *world.World
	game  *roguelike.Game
	scene roguelike.Scene
	// err is the error that ends the game, if there is one.
	err error
}

// frameMsg says that it is time for the next frame.
type frameMsg struct{}

func nextFrame() tea.Cmd {
	return tea.Every(tickLength, func(time.Time) tea.Msg { return frameMsg{} })
}

func (s *screen) Init() tea.Cmd { return func() tea.Msg { return frameMsg{} } }

func (s *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case frameMsg:
		cmd = nextFrame()
		s.advance(1)
	case tea.KeyPressMsg:
		cmd = s.handleKey(msg.String())
	}
	if s.err != nil {
		return s, tea.Quit
	}
	return s, cmd
}

func (s *screen) handleKey(key string) tea.Cmd {
	move, isMove := moves[key]
	paused := s.world.Paused()
	switch {
	case key == "q" || key == "ctrl+c":
		return tea.Quit
	case key == "p" && paused:
		s.world.Resume()
	case key == "p":
		s.world.Pause()
	case isMove:
		var accepted bool
		accepted, s.err = s.game.Move(move.dx, move.dy)
		if accepted {
			// Running the whole turn now lets the game keep up with fast typing.
			s.advance(roguelike.TurnTicks)
		}
	}
	return nil
}

// advance runs some ticks, and then refreshes the scene. It stops at the first error.
func (s *screen) advance(ticks int) {
	for ; ticks > 0 && s.err == nil; ticks-- {
		s.err = s.world.Tick(tickLength)
	}
	if s.err == nil {
		s.scene, s.err = s.game.Scene()
	}
}

func (s *screen) View() tea.View {
	view := tea.NewView(draw(s.scene, s.world.Paused()))
	view.AltScreen = true
	return view
}
