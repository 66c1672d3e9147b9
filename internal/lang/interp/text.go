package interp

import (
	"fmt"
	"strings"
)

// summarize returns the text of a command on one short line.
func summarize(text string) string { return shorten(text, 80) }

// shorten puts text on one line of at most limit characters.
func shorten(text string, limit int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > limit {
		line = append(line[:limit-1], '…')
	}
	return string(line)
}

// firstFew joins the first five items with commas, and counts the rest.
func firstFew(items []string) string {
	const shown = 5
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}

// mapStrings returns the result of format for each item.
func mapStrings[T any](items []T, format func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = format(item)
	}
	return out
}
