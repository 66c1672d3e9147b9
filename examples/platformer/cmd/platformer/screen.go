package main

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ecsctl/ecsctl/examples/platformer"
)

// keyBindings maps each key of the terminal to an order for the player.
var keyBindings = map[string]platformer.Key{
	"left":  platformer.Left,
	"a":     platformer.Left,
	"right": platformer.Right,
	"d":     platformer.Right,
	"down":  platformer.Stop,
	"s":     platformer.Stop,
	"up":    platformer.Jump,
	"w":     platformer.Jump,
	"space": platformer.Jump,
}

// play runs the game on the terminal until the user quits or ctx ends.
func play(ctx context.Context, game *platformer.Game) error {
	program := tea.NewProgram(screen{game}, tea.WithoutSignalHandler())
	stopWatching := context.AfterFunc(ctx, program.Quit)
	defer stopWatching()
	_, err := program.Run()
	return err
}

// screen is the Bubble Tea model that runs the game loop. Bubble Tea calls all of its methods on
// one goroutine, so the game needs no lock.
type screen struct{ game *platformer.Game }

// frameMsg says that it is time for the next frame.
type frameMsg struct{}

func nextFrame() tea.Cmd {
	return tea.Every(platformer.FrameLength, func(time.Time) tea.Msg { return frameMsg{} })
}

func (s screen) Init() tea.Cmd { return nextFrame() }

func (s screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case frameMsg:
		s.game.Frame()
		return s, nextFrame()
	case tea.KeyPressMsg:
		return s, s.handleKey(msg.String())
	}
	return s, nil
}

func (s screen) handleKey(key string) tea.Cmd {
	order, isOrder := keyBindings[key]
	w := s.game.Host.World()
	switch {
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
