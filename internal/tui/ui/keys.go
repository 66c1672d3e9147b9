package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// Binding ties keys to an action. Key dispatch, the hint line, the help dialog and the key
// reference in the manual are all derived from bindings.
type Binding struct {
	key.Binding
	Do func()
	// Hint is the word that describes the binding in the hint line. A binding without one, as most
	// are, is left out of that line.
	Hint  string
	needs []Need
}

// Need is a precondition of a binding. It returns the reason why the binding cannot run now, or ""
// if it can.
type Need func() string

// Later is the reason that a [Need] gives when its answer depends on a reply that has not arrived.
const Later = "waiting for the world"

// Unless returns a [Need] that fails with the given reason if blocked is true.
func Unless(blocked bool, reason string) Need {
	return func() string {
		if blocked {
			return reason
		}
		return ""
	}
}

// Bind returns a binding for a space-separated list of key names, such as "j down".
func Bind(keys, help string, do func()) Binding {
	names := strings.Fields(keys)
	labels := make([]string, len(names))
	for i, name := range names {
		labels[i] = keyLabel(name)
	}
	return Binding{
		Binding: key.NewBinding(key.WithKeys(names...), key.WithHelp(strings.Join(labels, " "), help)),
		Do:      do,
	}
}

var arrowSymbols = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}

// keyLabel returns a key's name as it is displayed: "shift+up" becomes "shift+↑".
func keyLabel(name string) string {
	modifiersEnd := strings.LastIndexByte(name, '+') + 1
	if symbol, ok := arrowSymbols[name[modifiersEnd:]]; ok {
		return name[:modifiersEnd] + symbol
	}
	return name
}

// Hinted returns a copy of b with the given hint.
func (b Binding) Hinted(hint string) Binding {
	b.Hint = hint
	return b
}

// Needs returns a copy of b with additional preconditions.
func (b Binding) Needs(needs ...Need) Binding {
	b.needs = slices.Concat(b.needs, needs)
	return b
}

// Refusal returns the first reason why b cannot run now, or "" if it can. [Later] takes priority,
// because the awaited reply may remove the other reasons.
func (b Binding) Refusal() string {
	refusal := ""
	for _, need := range b.needs {
		if reason := need(); refusal == "" || reason == Later {
			refusal = reason
		}
	}
	return refusal
}

// Available reports whether b can run now, or is only waiting for a reply.
func (b Binding) Available() bool {
	for _, need := range b.needs {
		if reason := need(); reason != "" && reason != Later {
			return false
		}
	}
	return true
}

// Press runs the first binding that matches a key press. If a precondition of that binding fails,
// Press returns the reason instead of running it.
func Press(bindings []Binding, msg tea.KeyPressMsg) (found bool, refusal string) {
	i := slices.IndexFunc(bindings, func(b Binding) bool { return key.Matches(msg, b.Binding) })
	if i < 0 {
		return false, ""
	}
	refusal = bindings[i].Refusal()
	if refusal == "" {
		bindings[i].Do()
	}
	return true, refusal
}

// Hints returns the hint line: as many of the available bindings with a hint as fit in width.
func Hints(bindings []Binding, width int) Line {
	var line Line
	for _, b := range bindings {
		if b.Hint == "" || !b.Available() {
			continue
		}
		firstKey, _, _ := strings.Cut(b.Help().Key, " ")
		if longer := Spaced(2, line, Hint(firstKey, b.Hint)); longer.Width() <= width {
			line = longer
		}
	}
	return line
}

// Hint formats one key and its action for the hint line.
func Hint(key, action string) Line { return Spaced(1, Accent.Bold(key), Muted.Text(action)) }
