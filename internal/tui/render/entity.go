package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/tui/escape"
	"github.com/ecsctl/ecsctl/internal/tui/table"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// formatEntity formats an entity's title, its components and the entities that refer to it.
func formatEntity(e repl.Entity) string {
	var lines []string
	if e.Ref.ID != "" {
		lines = append(lines, entityTitle(e.Ref))
	}

	var rows [][]string
	for _, c := range e.Components {
		rows = append(rows, []string{"  " + escape.Line(names.Quote(c.Name)), annotatedValue(c)})
	}
	if rows != nil {
		lines = append(lines, alignRows(make(table.Layout, 2), rows))
	}

	if e.ReferrerCount > 0 {
		lines = append(lines, "referred to by")
	}
	for _, r := range e.Referrers {
		lines = append(lines, "  "+escape.Line(strings.TrimSpace(r.Entity.String()+" "+r.Path)))
	}
	if more := e.ReferrerCount - len(e.Referrers); more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func entityTitle(ref schema.Ref) string {
	title := ref.ID
	if ref.Name != "" {
		title += " " + names.Quote(ref.Name)
	}
	if ref.Dead {
		title += " (dead)"
	}
	return escape.Line(title)
}

// annotatedValue formats a component's value, followed by its labels and its problem, if it has any.
func annotatedValue(c repl.Component) string {
	text := ""
	isTag := c.Type.Kind == schema.KindStruct && len(c.Type.Fields) == 0
	if !isTag {
		text = escape.Line(schema.Format(c.Value))
	}

	var labels []string
	for _, path := range slices.Sorted(maps.Keys(c.Labels)) {
		labels = append(labels, strings.TrimSpace(strings.TrimPrefix(path, ".")+" "+c.Labels[path]))
	}
	if labels != nil {
		text += "  // " + escape.Line(strings.Join(labels, ", "))
	}
	if c.Problem != "" {
		text += "  ! " + escape.Line(c.Problem)
	}
	return text
}
