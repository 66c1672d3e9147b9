package inspector

import (
	"context"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/repl"
)

// Sorting or filtering a large world takes many frames, but reading the few rows on the screen does
// not. This file refreshes the values in those rows between two reads of the page.

// entities returns the pinned entities, and then those of the rows.
func (p page) entities() (shown refs) {
	for _, row := range slices.Concat(p.pinned, p.rows) {
		shown = append(shown, row.ref)
	}
	return shown
}

// valuesKey identifies the entities and the columns of the page.
func (p page) valuesKey() string {
	var ids []string
	for _, e := range p.entities() {
		ids = append(ids, e.ID)
	}
	return fmt.Sprint(p.columns, ids)
}

func (p *entitiesPane) requestValues() {
	request := p.page.Value.pageRequest
	entities := p.page.Value.entities()
	p.values.Request(p.Monitor, p.page.Value.valuesKey(), func(ctx context.Context, conn repl.Conn) ([]entityRow, error) {
		return request.readRows(ctx, conn, entities)
	})
}

// onValues puts new values into the rows of the page, if they are for that page.
func (p *entitiesPane) onValues([]entityRow, string) {
	shown := &p.page.Value
	if p.values.Key != shown.valuesKey() {
		return
	}
	fresh := slices.Clone(p.values.Value)
	pins := len(shown.pinned)
	for i, old := range shown.rows {
		fresh[pins+i].treePlace = old.treePlace
	}
	shown.pinned = fresh[:pins]
	shown.rows = fresh[pins:]
}
