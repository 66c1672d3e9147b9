package chooser

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestChoosing(t *testing.T) {
	for keys, want := range map[string]int{"\r": 0, "j\r": 1, "G\rk\r": 2, "j\x1b": -1} {
		m := &model{title: "Which game?", choices: []string{"platformer", "chess", "roguelike"}, chosen: -1}
		m.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
		if !strings.Contains(m.View().Content, "roguelike") {
			t.Errorf("it shows\n%s", m.View().Content)
		}
		for _, key := range keys {
			m.Update(tea.KeyPressMsg{Code: key})
		}
		if !m.done || m.chosen != want {
			t.Errorf("%q chose %d, want %d", keys, m.chosen, want)
		}
	}
}
