package ui

import (
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
)

// Editor is text being typed, with the keys of readline. Its owner draws it, to colour it.
type Editor struct {
	// Multiline keeps the line breaks in pasted text.
	Multiline bool
	// Selected marks all the text, so that typing replaces it. Any other key keeps it.
	Selected bool
	area     textarea.Model
}

// NewEditor returns an editor with the cursor at the end of text.
func NewEditor(text string) *Editor {
	area := textarea.New()
	area.CharLimit, area.MaxHeight = 0, 0
	area.SetVirtualCursor(false)
	area.SetWidth(area.MaxWidth)
	area.SetHeight(1)
	k := &area.KeyMap
	for _, unwanted := range []*key.Binding{
		&k.InsertNewline, &k.Paste, &k.SelectAll, &k.CopySelection, &k.SelectLineUp, &k.SelectLineDown,
		&k.SelectCharacterForward, &k.SelectCharacterBackward, &k.SelectWordForward, &k.SelectWordBackward,
	} {
		unwanted.Unbind()
	}
	area.Focus()
	area.SetValue(text)
	return &Editor{area: area}
}

// Text returns all that is typed.
func (e *Editor) Text() string { return e.area.Value() }

// SetText replaces the text, and puts the cursor at its end.
func (e *Editor) SetText(text string) { e.area.SetValue(text) }

// Insert types text.
func (e *Editor) Insert(text string) { e.area.InsertString(text) }

// Before returns the text before the cursor.
func (e *Editor) Before() string {
	text, at := e.Text(), 0
	for range e.area.Line() {
		at += strings.IndexByte(text[at:], '\n') + 1
	}
	for range e.area.Column() {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return text[:at]
}

// Replace puts text in the place of what lies between a byte offset and the cursor.
func (e *Editor) Replace(from int, text string) {
	all, before := e.Text(), e.Before()
	e.Selected = false
	e.SetText(all[len(before):])
	e.area.MoveToBegin()
	e.Insert(before[:from] + text)
}

// Update takes a key or a paste, and reports whether the text changed.
func (e *Editor) Update(msg tea.Msg) (changed bool) {
	if paste, ok := msg.(tea.PasteMsg); ok {
		paste.Content = strings.ReplaceAll(paste.Content, "\r\n", "\n")
		if !e.Multiline {
			paste.Content = strings.NewReplacer("\n", " ", "\r", " ").Replace(strings.TrimRight(paste.Content, "\r\n"))
		}
		msg = paste
	}
	was := e.Text()
	if key, isKey := msg.(tea.KeyPressMsg); e.Selected && (!isKey || key.Text != "" || key.Code == tea.KeyBackspace) {
		e.SetText("")
	}
	e.Selected = false
	e.area, _ = e.area.Update(msg) // its commands serve only the cursor and the clipboard, which are off
	return e.Text() != was
}

// Draw puts styled, which is the text in colour, on the first row of c, scrolled to show the cursor.
func (e *Editor) Draw(c Canvas, styled Line, focused bool) {
	if !focused {
		c.Put(0, 0, styled)
		return
	}
	x := Plain.Text(e.Before()).Width()
	skip := max(x-c.W+1, 0)
	c.Put(0, 0, styled.Cut(skip, skip+c.W))
	c.SetCursor(x-skip, 0)
}
