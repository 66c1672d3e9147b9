// Package render prints results and errors, for the command line and the
// inspector alike. Nothing that it prints can hold a control code from a world.
package render

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// Line returns text with every control character and bad byte spelled as an escape.
func Line(text string) string { return escape(text, false) }

// Lines is [Line] for text that may have newlines.
func Lines(text string) string { return escape(text, true) }

func escape(text string, newlines bool) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		unsafe := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || (r == utf8.RuneError && size == 1)
		if unsafe && (r != '\n' || !newlines) {
			quoted := strconv.QuoteToASCII(text[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// Cell spells a value for a table: a string without quotes, and nil as nothing.
func Cell(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case string:
		return Line(v)
	}
	return Line(schema.Format(v))
}

// Change spells one change: "@door health.hp 12 -> 14".
func Change(c repl.Change) string {
	var words []string
	if c.Entity.ID != "" {
		words = append(words, c.Entity.String())
	}
	switch c.Op {
	case repl.OpSpawn:
		words = append(words, "spawned", components(c.New))
	case repl.OpDespawn:
		words = append(words, "despawned", components(c.Old))
	case repl.OpAdd:
		words = append(words, "+"+component(c.Path, c.New))
	case repl.OpRemove:
		words = append(words, "-"+component(c.Path, c.Old))
	default:
		if c.Op != repl.OpSet {
			words = append(words, c.Op)
		}
		c = narrow(c)
		if c.Path != "" {
			words = append(words, c.Path)
		}
		words = append(words, schema.Format(c.Old), "->", schema.Format(c.New))
	}
	return Line(strings.TrimSpace(strings.Join(words, " ")))
}

// narrow leaves out what two long lists share at their start and end, and puts a slice on the path.
func narrow(c repl.Change) repl.Change {
	const short = 40
	before, wasList := c.Old.([]any)
	after, isList := c.New.([]any)
	if !wasList || !isList || max(len(schema.Format(before)), len(schema.Format(after))) <= short {
		return c
	}
	from, back, shorter := 0, 0, min(len(before), len(after))
	for from < shorter && schema.Equal(before[from], after[from]) {
		from++
	}
	for from+back < shorter && schema.Equal(before[len(before)-1-back], after[len(after)-1-back]) {
		back++
	}
	if from+back > 0 {
		c.Path += fmt.Sprintf("[%d:%d]", from, len(before)-back)
		c.Old, c.New = before[from:len(before)-back], after[from:len(after)-back]
	}
	return c
}

func components(v any) string {
	o, _ := v.(*schema.Object)
	if o == nil {
		return ""
	}
	parts := make([]string, len(o.Keys))
	for i, name := range o.Keys {
		parts[i] = component(fmt.Sprint(name), o.Values[i])
	}
	return strings.Join(parts, " ")
}

// component spells a component as spawn takes it.
func component(name string, v any) string {
	switch o, ok := v.(*schema.Object); {
	case !ok:
		return name + "(" + schema.Format(v) + ")"
	case len(o.Keys) == 0:
		return name
	}
	return name + schema.Format(v)
}

// Error spells an error. That of a command comes with its line, and its place underlined.
func Error(err error) string {
	failure, ok := errors.AsType[*repl.Error](err)
	if !ok {
		return Lines(err.Error())
	}
	headline, details, _ := strings.Cut(Lines(failure.Error()), "\n")
	line := []rune(strings.ReplaceAll(failure.Text, "\t", " "))
	from := min(max(failure.Column-1, 0), len(line))
	to := min(from+max(failure.Length, 0), len(line))

	const context = 60 // characters on each side of the place
	before, after := Line(string(line[max(from-context, 0):from])), Line(string(line[to:min(to+context, len(line))]))
	if from > context {
		before = "…" + before
	}
	if to+context < len(line) {
		after += "…"
	}
	place := ansi.Truncate(Line(string(line[from:to])), 2*context, "…")
	text := fmt.Sprintf("%s\n  %s%s%s\n  %s%s", headline, before, place, after,
		strings.Repeat(" ", ansi.StringWidth(before)), strings.Repeat("^", max(ansi.StringWidth(place), 1)))
	return strings.TrimSuffix(text+"\n"+details, "\n")
}
