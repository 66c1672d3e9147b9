package main

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/examples/platformer"
)

var orders = map[string]platformer.Key{
	"left": platformer.Left, "a": platformer.Left, "right": platformer.Right, "d": platformer.Right,
	"down": platformer.Stop, "s": platformer.Stop, "up": platformer.Jump, "w": platformer.Jump, "space": platformer.Jump,
}

// play runs the game on the terminal until the user quits or ctx ends.
func play(ctx context.Context, game *platformer.Game) error {
	program := tea.NewProgram(screen{game}, tea.WithoutSignalHandler())
	defer context.AfterFunc(ctx, program.Quit)()
	_, err := program.Run()
	return err
}

// screen is the game loop. Bubble Tea calls all its methods on one goroutine.
type screen struct{ game *platformer.Game }

type frameMsg struct{}

func (s screen) Init() tea.Cmd {
	return tea.Every(platformer.FrameLength, func(time.Time) tea.Msg { return frameMsg{} })
}

func (s screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case frameMsg:
		s.game.Frame()
		return s, s.Init()
	case tea.KeyPressMsg:
		return s, s.press(msg.String())
	}
	return s, nil
}

func (s screen) press(key string) tea.Cmd {
	order, isOrder := orders[key]
	switch w := s.game.Host.World(); {
	case key == "q" || key == "ctrl+c":
		return tea.Quit
	case key == "p" && w.Paused():
		w.Resume()
	case key == "p":
		w.Pause()
	case isOrder:
		s.game.Press(order)
	}
	return nil
}

func (s screen) View() tea.View {
	view := tea.NewView(draw(s.game.Scene()))
	view.AltScreen = true
	return view
}
