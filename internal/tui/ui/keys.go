package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
)

// Binding is what some keys do. Dispatch, the hints, the help and the manual all read it.
type Binding struct {
	key.Binding
	Do func()
	// Hint is a word for the line of hints. Most bindings have none.
	Hint  string
	needs []Need
}

// Need returns why something cannot be done now, or "" if it can.
type Need func() string

// Later is the reason of a Need that will be met, or known to fail, once the world has answered.
const Later = "waiting for the world"

// Unless is the Need that fails, for a reason, while bad is true.
func Unless(bad bool, reason string) Need {
	return func() string {
		if bad {
			return reason
		}
		return ""
	}
}

var arrows = map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}

// Bind returns a binding for keys, which are separated by spaces.
func Bind(keys, help string, do func()) Binding {
	all := strings.Fields(keys)
	labels := slices.Clone(all)
	for i, name := range labels {
		if arrow, ok := arrows[name[strings.LastIndexByte(name, '+')+1:]]; ok {
			labels[i] = name[:strings.LastIndexByte(name, '+')+1] + arrow
		}
	}
	return Binding{Binding: key.NewBinding(key.WithKeys(all...), key.WithHelp(strings.Join(labels, " "), help)), Do: do}
}

// Hinted returns b with a hint.
func (b Binding) Hinted(hint string) Binding {
	b.Hint = hint
	return b
}

// Needs returns b with conditions.
func (b Binding) Needs(needs ...Need) Binding {
	b.needs = slices.Concat(b.needs, needs)
	return b
}

// Refusal returns why b is unavailable, or "". [Later] comes first, since other reasons may not last.
func (b Binding) Refusal() (first string) {
	for _, need := range b.needs {
		if reason := need(); first == "" || reason == Later {
			first = reason
		}
	}
	return first
}

// Available reports whether b works now, or may soon.
func (b Binding) Available() bool {
	return !slices.ContainsFunc(b.needs, func(need Need) bool { return need() != "" && need() != Later })
}

// Press runs the first binding for a key, unless it is refused.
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

// Hints lists as many of the available, hinted bindings as fit.
func Hints(bindings []Binding, width int) (line Line) {
	for _, b := range bindings {
		if b.Hint == "" || !b.Available() {
			continue
		}
		label, _, _ := strings.Cut(b.Help().Key, " ")
		if longer := Spaced(2, line, Hint(label, b.Hint)); longer.Width() <= width {
			line = longer
		}
	}
	return line
}

// Hint spells one key and what it does.
func Hint(key, what string) Line { return Spaced(1, Accent.Bold(key), Muted.Text(what)) }
