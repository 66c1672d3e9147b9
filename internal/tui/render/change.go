package render

import (
	"fmt"
	"strings"

	"github.com/ecsctl/ecsctl/internal/tui/escape"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// maxWholeListLength is the longest text, in bytes, of a changed list that is shown whole.
const maxWholeListLength = 40

func formatChanges(changes repl.Changes) string {
	lines := []string{escape.Line(changes.Title)}
	for _, change := range changes.Changes {
		lines = append(lines, "  "+Change(change))
	}
	if changes.Summary != "" {
		lines = append(lines, "  … "+escape.Line(changes.Summary))
	}
	return strings.Join(lines, "\n")
}

// Change formats one change on one line, such as "@door health.hp 12 -> 14".
func Change(c repl.Change) string {
	var words []string
	if c.Entity.ID != "" {
		words = append(words, c.Entity.String())
	}
	switch c.Op {
	case repl.OpSpawn:
		words = append(words, "spawned", formatComponents(c.New))
	case repl.OpDespawn:
		words = append(words, "despawned", formatComponents(c.Old))
	case repl.OpAdd:
		words = append(words, "+"+formatComponent(c.Path, c.New))
	case repl.OpRemove:
		words = append(words, "-"+formatComponent(c.Path, c.Old))
	default:
		if c.Op != repl.OpSet {
			words = append(words, c.Op)
		}
		c = trimUnchangedItems(c)
		if c.Path != "" {
			words = append(words, c.Path)
		}
		words = append(words, schema.Format(c.Old), "->", schema.Format(c.New))
	}
	return escape.Line(strings.TrimSpace(strings.Join(words, " ")))
}

// trimUnchangedItems reduces a change of a long list to the part that differs. It drops the common
// prefix and suffix of the two lists, and appends the remaining range to the path, as in "bag[2:3]".
func trimUnchangedItems(c repl.Change) repl.Change {
	before, wasList := c.Old.([]any)
	after, isList := c.New.([]any)
	if !wasList || !isList {
		return c
	}
	if max(len(schema.Format(before)), len(schema.Format(after))) <= maxWholeListLength {
		return c
	}

	shorter := min(len(before), len(after))
	prefix := 0
	for prefix < shorter && schema.Equal(before[prefix], after[prefix]) {
		prefix++
	}
	suffix := 0
	for prefix+suffix < shorter && schema.Equal(before[len(before)-1-suffix], after[len(after)-1-suffix]) {
		suffix++
	}

	if prefix+suffix > 0 {
		c.Path += fmt.Sprintf("[%d:%d]", prefix, len(before)-suffix)
		c.Old = before[prefix : len(before)-suffix]
		c.New = after[prefix : len(after)-suffix]
	}
	return c
}

// formatComponents formats an object that maps component names to their values.
func formatComponents(value any) string {
	components, _ := value.(*schema.Object)
	if components == nil {
		return ""
	}
	parts := make([]string, len(components.Keys))
	for i, name := range components.Keys {
		parts[i] = formatComponent(fmt.Sprint(name), components.Values[i])
	}
	return strings.Join(parts, " ")
}

// formatComponent formats a component in the syntax of the spawn command.
func formatComponent(name string, value any) string {
	object, isObject := value.(*schema.Object)
	switch {
	case !isObject:
		return name + "(" + schema.Format(value) + ")"
	case len(object.Keys) == 0:
		return name
	}
	return name + schema.Format(value)
}
