package inspector

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// maxEntityMatches is how many entities one search of an entity picker reads.
const maxEntityMatches = 100

// pickEntity opens a picker of entities, and passes the chosen reference, or nil, to take. Each
// search is a query of the world, which may hold too many entities to list.
func (s *session) pickEntity(title string, current schema.Ref, take func(any)) {
	p := newPicker(title, nil, s.closeDialog)
	p.list.Height = maxPickerRows

	var matches link.Feed[[]choice]
	matches.OnUpdate = func([]choice, string) {
		if s.dialog == p {
			p.setMatches(matches.Value)
		}
	}
	p.search = func(text string) {
		query := entityChoiceQuery{text: text, current: current, catalog: s.catalog.Value, take: take}
		matches.Request(s.Monitor, "/"+text, query.read) // The slash keeps the key from being empty.
	}
	p.startSearch()
	s.open(p)
}

// entityChoiceQuery is one search of an entity picker. It runs in the background, so it holds
// copies of what it needs from the session.
type entityChoiceQuery struct {
	text    string
	current schema.Ref
	catalog catalog
	take    func(any)
}

// read returns the choices that match the text. With no text, the current entity and nil come first.
func (q entityChoiceQuery) read(ctx context.Context, conn repl.Conn) ([]choice, error) {
	rows, err := q.readMatches(ctx, conn)

	// The first two choices need no rows, so they are returned even with an error.
	var choices []choice
	currentIsFirst := q.text == "" && q.current.ID != ""
	if currentIsFirst {
		choices = append(choices, q.entityChoice(q.current, ""))
	}
	if q.text == "" || q.text == "nil" {
		choices = append(choices, q.nilChoice())
	}
	for _, values := range rows {
		row := as[[]any](values)
		entity := as[schema.Ref](row[0])
		if currentIsFirst && entity.ID == q.current.ID {
			continue
		}
		components := q.catalog.componentSummary(as[[]any](row[1]))
		choices = append(choices, q.entityChoice(entity, components))
	}
	return exactMatchFirst(choices, q.text), err
}

// readMatches returns a list of an entity and its components for each match.
func (q entityChoiceQuery) readMatches(ctx context.Context, conn repl.Conn) ([]any, error) {
	condition := link.Raw("true")
	if q.text != "" {
		condition = textMatch(q.text, q.catalog)
	}
	search := link.Fill("select self where %", condition)
	found, err := link.Scan[repl.Rows](ctx, conn, link.Window{Rows: maxEntityMatches}, search)
	if err != nil {
		return nil, err
	}
	return link.Eval[[]any](ctx, conn, link.Fill("map(%, [#, components(#)])", firstColumnRefs(found).asList()))
}

func (q entityChoiceQuery) entityChoice(entity schema.Ref, detail string) choice {
	return choice{
		label:   entity.String(),
		detail:  detail,
		current: entity.ID == q.current.ID,
		take:    func() { q.take(entity) },
	}
}

func (q entityChoiceQuery) nilChoice() choice {
	return choice{
		label:   "nil",
		detail:  "no entity",
		current: q.current.ID == "",
		take:    func() { q.take(nil) },
	}
}

// exactMatchFirst moves the choice whose label is text, with or without an @, to the front.
func exactMatchFirst(choices []choice, text string) []choice {
	i := slices.IndexFunc(choices, func(c choice) bool { return c.label == text || c.label == "@"+text })
	if i <= 0 {
		return choices
	}
	return slices.Concat(choices[i:i+1], choices[:i], choices[i+1:])
}
