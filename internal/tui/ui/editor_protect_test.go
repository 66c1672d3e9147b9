package ui

import (
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestEditorKeepsEveryCharacter(t *testing.T) {
	const text = "a\tb\ufffdc\x01d\u0085"
	pasted := NewEditor("")
	pasted.Update(tea.PasteMsg{Content: text})
	for how, e := range map[string]*Editor{"pasted": pasted, "prefilled": NewEditor(text)} {
		e.Update(tea.KeyPressMsg{Code: tea.KeyLeft})
		if e.Text() != text || e.Before() != "a\tb\ufffdc\x01d" {
			t.Errorf("%s: the text is %q, with %q before the cursor", how, e.Text(), e.Before())
		}
	}
}
