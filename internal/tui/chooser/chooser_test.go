package chooser

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// press opens a chooser on a terminal of the given size, and presses each key in turn.
func press(width, height int, keys string) *model {
	m := newModel("Which game?", []string{"platformer", "chess", "a roguelike with a long name", "go\x1b"})
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	for _, key := range keys {
		m.Update(tea.KeyPressMsg{Code: key})
	}
	return m
}

func TestChoosing(t *testing.T) {
	for keys, want := range map[string]int{"\r": 0, "j\r": 1, "G\rk\r": 3, "j\x1b": -1} {
		if m := press(80, 24, keys); !m.done || m.chosen != want {
			t.Errorf("%q chose %d, want %d", keys, m.chosen, want)
		}
	}
}

func TestLongListScrollsByRows(t *testing.T) {
	want := strings.Join([]string{
		`╭ Which game? ─────────╮`,
		`│ chess                │`,
		`│ a roguelike with a l…│`,
		`│ go\x1b               │`,
		`╰──────────────────────╯`,
		` j next  k previous`,
	}, "\n")
	if got := ansi.Strip(press(24, 6, "jjjk").View().Content); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
