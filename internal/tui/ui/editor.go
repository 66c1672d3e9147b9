package ui

import (
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
)

// Editor is a text input with readline keys. A Bubbles textarea does the editing but not the
// drawing, because a textarea cannot highlight syntax.
type Editor struct {
	// Multiline keeps the line breaks in pasted text. Otherwise they become spaces.
	Multiline bool
	// Selected means that all the text is selected, so that typing, pasting or Backspace replaces
	// it. Any other key clears the selection and keeps the text.
	Selected bool

	area textarea.Model
}

// NewEditor returns an editor that holds text, with the cursor at the end.
func NewEditor(text string) *Editor {
	area := textarea.New()
	area.CharLimit = 0
	area.MaxHeight = 0
	area.SetVirtualCursor(false)
	area.SetWidth(area.MaxWidth)
	area.SetHeight(1)

	keys := &area.KeyMap
	for _, unwanted := range []*key.Binding{
		&keys.InsertNewline,
		&keys.Paste,
		&keys.CopySelection,
		&keys.SelectAll,
		&keys.SelectLineUp,
		&keys.SelectLineDown,
		&keys.SelectCharacterForward,
		&keys.SelectCharacterBackward,
		&keys.SelectWordForward,
		&keys.SelectWordBackward,
	} {
		unwanted.Unbind()
	}

	area.Focus()
	area.SetValue(protect(text))
	return &Editor{area: area}
}

// Text returns the whole text.
func (e *Editor) Text() string { return unprotect(e.area.Value()) }

// SetText replaces the text, and puts the cursor at its end.
func (e *Editor) SetText(text string) { e.area.SetValue(protect(text)) }

// Insert inserts text at the cursor.
func (e *Editor) Insert(text string) { e.area.InsertString(protect(text)) }

// Before returns the text before the cursor.
func (e *Editor) Before() string {
	text := e.Text()
	offset := 0
	for range e.area.Line() {
		offset += strings.IndexByte(text[offset:], '\n') + 1
	}
	for range e.area.Column() {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return text[:offset]
}

// Replace replaces the text between the byte offset from and the cursor.
func (e *Editor) Replace(from int, replacement string) {
	before := e.Before()
	after := e.Text()[len(before):]
	e.Selected = false

	// Inserting the first part last leaves the cursor at the end of the replacement.
	e.SetText(after)
	e.area.MoveToBegin()
	e.Insert(before[:from] + replacement)
}

// Update handles a key press or a paste, and reports whether the text changed.
func (e *Editor) Update(msg tea.Msg) (changed bool) {
	if paste, ok := msg.(tea.PasteMsg); ok {
		paste.Content = protect(e.normalizeLineBreaks(paste.Content))
		msg = paste
	} else if press, ok := msg.(tea.KeyPressMsg); ok {
		press.Text = protect(press.Text)
		msg = press
	}

	oldText := e.Text()
	if e.Selected && replacesSelection(msg) {
		e.SetText("")
	}
	e.Selected = false
	// The textarea's commands serve only its own cursor and the clipboard, and both are disabled.
	e.area, _ = e.area.Update(msg)
	return e.Text() != oldText
}

func (e *Editor) normalizeLineBreaks(pasted string) string {
	pasted = strings.ReplaceAll(pasted, "\r\n", "\n")
	if e.Multiline {
		return pasted
	}
	pasted = strings.TrimRight(pasted, "\r\n")
	return strings.NewReplacer("\n", " ", "\r", " ").Replace(pasted)
}

func replacesSelection(msg tea.Msg) bool {
	press, isKey := msg.(tea.KeyPressMsg)
	return !isKey || press.Text != "" || press.Code == tea.KeyBackspace
}

// Draw draws styled, which is the editor's text as the caller has coloured it, on the first row of
// c. A focused editor also shows its cursor, and scrolls sideways to keep the cursor in view.
func (e *Editor) Draw(c Canvas, styled Line, focused bool) {
	if !focused {
		c.Put(0, 0, styled)
		return
	}
	cursorX := Plain.Text(e.Before()).Width()
	scroll := max(cursorX-c.W+1, 0)
	c.Put(0, 0, styled.Cut(scroll, scroll+c.W))
	c.SetCursor(cursorX-scroll, 0)
}
