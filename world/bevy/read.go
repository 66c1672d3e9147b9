package bevy

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/ecsctl/ecsctl/internal/engine/external"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

const (
	// fewTrips is how many round trips of one kind are made before the rest are made at once.
	fewTrips = 2
	// manyParts is how many components are cheaper for the game to send as "all".
	manyParts = 32
)

// lacksResource tells a resource that was never inserted from one that cannot be serialised, which has the same code.
var lacksResource = regexp.MustCompile(`^Resource (not registered|entity does not exist)`)

// table is what a view knows of one component.
type table struct {
	cells map[uint64]cell
	// With counted, an entity that has no cell lacks the component. With complete, all values are there too.
	counted, complete bool
}

type cell struct {
	state cellState
	raw   any
}

type cellState uint8

const (
	unknown cellState = iota
	absent
	held
	fetched
	unsent // held, but Bevy could not serialise it
)

func (s *source) table(c int) *table {
	if s.tables[c] == nil {
		s.tables[c] = &table{cells: map[uint64]cell{}}
	}
	return s.tables[c]
}

func (s *source) cell(c int, id uint64) cell {
	t, l := s.table(c), s.listings[id]
	known := t.cells[id]
	if known.state == unknown && t.counted {
		known.state = absent
	} else if known.state == unknown && (l.during == s.view || s.components[c].info == nil) {
		known.state = absent
		if slices.Contains(l.components, c) {
			known.state = held
		}
	}
	if known.state == held && s.components[c].shape.form == sealedForm {
		known.state = unsent
	}
	return known
}

// missing returns the rows whose cells are in one of the states.
func (s *source) missing(c int, rows *external.Rows, states ...cellState) (ids []uint64) {
	for _, id := range rows.All() {
		if s.components[c].info == nil || slices.Contains(states, s.cell(c, id).state) {
			ids = append(ids, id)
		}
	}
	return ids
}

// Present implements [external.Distant].
func (s *source) Present(ctx context.Context, c int, rows *external.Rows) (present column.Mask, err error) {
	switch ids := s.missing(c, rows, unknown); {
	case s.components[c].info == nil || (len(ids) == 1 && rows.Mask.Count() == 1):
		err = s.listFor(ctx, ids)
	case len(ids) > 0 && s.queryTrips < fewTrips:
		err = s.count(ctx, []int{c})
	case len(ids) > 0:
		err = s.count(ctx, s.reflected(false))
	}
	for slot, id := range rows.All() {
		if s.cell(c, id).state >= held {
			present.Add(slot)
		}
	}
	return present, err
}

// count finds out who has each of the components. Most of a registry is on no
// entity, so one query looks for the entities that have any of what was never seen.
func (s *source) count(ctx context.Context, components []int) error {
	var used, unused []int
	for _, c := range components {
		switch {
		case s.table(c).counted:
		case s.components[c].used || len(components) == 1:
			used = append(used, c)
		default:
			unused = append(unused, c)
		}
	}
	if err := s.countEach(ctx, used); err != nil || unused == nil {
		return err
	}
	rows, err := rowsOf(s.volley(ctx, s.queries(members{}, nil, s.paths(unused), s.disabled))...)
	if err != nil {
		return err
	}
	cleared := view{living: idsOf(rows)}
	suspects := slices.DeleteFunc(slices.Clone(s.living), cleared.alive) // with those that have died since
	if len(slices.DeleteFunc(slices.Clone(suspects), s.listed)) > len(unused) {
		return s.countEach(ctx, unused)
	}
	if err := s.list(ctx, suspects); err != nil {
		return err
	}
	for _, id := range suspects {
		for _, c := range s.listings[id].components {
			if slices.Contains(unused, c) {
				s.hold(c, []row{{Entity: id}})
			}
		}
	}
	for _, c := range unused {
		s.table(c).counted = true
	}
	return nil
}

func (s *source) countEach(ctx context.Context, components []int) error {
	var requests []request
	ends := []int{0}
	for _, path := range s.paths(components) {
		requests = append(requests, s.queries(members{}, []string{path}, nil, s.disabled)...)
		ends = append(ends, len(requests))
	}
	s.queryTrips++
	replies := s.volley(ctx, requests)
	for i, c := range components {
		rows, err := rowsOf(replies[ends[i]:ends[i+1]]...)
		if err != nil {
			return err
		}
		s.hold(c, rows)
		s.table(c).counted = true
	}
	return nil
}

func (s *source) hold(c int, rows []row) {
	t := s.table(c)
	for _, r := range rows {
		s.components[c].used = true
		if t.cells[r.Entity].state == unknown {
			t.cells[r.Entity] = cell{state: held}
		}
	}
}

// Select implements [external.Distant]. It is one query, so its values are all of one frame.
func (s *source) Select(ctx context.Context, with, read []int) (ids []uint64, asked bool, err error) {
	unreflected := func(c int) bool { return s.components[c].info == nil }
	with = slices.DeleteFunc(slices.Clone(with), unreflected)
	read = slices.DeleteFunc(slices.Clone(read), func(c int) bool { return unreflected(c) || s.components[c].resource || s.table(c).complete })
	if s.queryTrips >= fewTrips && slices.ContainsFunc(with, func(c int) bool { return !s.components[c].used && !s.table(c).counted }) {
		// It is going through the components, as show does for references.
		if err := s.count(ctx, slices.DeleteFunc(s.reflected(false), func(c int) bool { return s.components[c].used })); err != nil {
			return nil, false, err
		}
	}
	if slices.ContainsFunc(with, func(c int) bool { return s.table(c).counted && len(s.table(c).cells) == 0 }) {
		return nil, true, nil
	}
	if len(read) == 0 && !slices.ContainsFunc(with, func(c int) bool { return !s.table(c).counted }) {
		return nil, false, nil
	}
	key := fmt.Sprint(with, read)
	if ids, ok := s.selections[key]; ok {
		return ids, true, nil
	}
	doubtful := slices.DeleteFunc(slices.Clone(read), func(c int) bool { return s.components[c].shape.readable == always })
	data := members{"option": s.paths(read), "has": s.paths(doubtful)}
	if len(read) > manyParts {
		data["option"] = "all"
	}
	s.queryTrips++
	rows, err := rowsOf(s.volley(ctx, s.queries(data, s.paths(with), nil, s.disabled))...)
	if err != nil {
		return nil, false, err
	}
	for _, c := range read {
		s.take(c, rows, slices.Contains(with, c), len(with) == 0 || slices.Equal(with, []int{c}))
	}
	for _, c := range with {
		s.hold(c, rows)
		s.table(c).counted = s.table(c).counted || len(with) == 1
	}
	s.selections[key] = idsOf(rows)
	return s.selections[key], true, nil
}

// take keeps the values of c in the result of a query. required says that every row has it, and complete that no other entity does.
func (s *source) take(c int, rows []row, required, complete bool) {
	t, path := s.table(c), s.components[c].path
	if complete {
		*t = table{cells: map[uint64]cell{}, counted: true, complete: true}
	}
	for _, r := range rows {
		switch raw, sent := r.Components[path]; {
		case sent:
			t.cells[r.Entity] = cell{fetched, raw}
		case required || r.Has[path]:
			t.cells[r.Entity] = cell{state: unsent}
		case !complete:
			t.cells[r.Entity] = cell{state: absent}
		}
	}
}

// get fetches some components of some entities.
func (s *source) get(ctx context.Context, wanted map[uint64][]int) error {
	ids := sortedKeys(wanted)
	requests := make([]request, len(ids))
	for i, id := range ids {
		requests[i] = ask("world.get_components", members{"entity": flip(id), "components": s.paths(wanted[id])})
	}
	for i, r := range s.volley(ctx, requests) {
		var got struct {
			Components members
			Errors     map[string]refusal
		}
		if err := r.into(&got); err != nil && !r.refused(codeNoEntity) {
			return err
		}
		for _, c := range wanted[ids[i]] {
			known := cell{state: absent}
			if raw, sent := got.Components[s.components[c].path]; sent {
				known = cell{fetched, raw}
			} else if got.Errors[s.components[c].path].Code == codeComponent {
				known.state = unsent
			}
			s.table(c).cells[ids[i]] = known
		}
	}
	return nil
}

func (s *source) getResources(ctx context.Context, resources []int) error {
	resources = slices.DeleteFunc(resources, func(c int) bool { return s.table(c).complete })
	requests := make([]request, len(resources))
	for i, path := range s.paths(resources) {
		requests[i] = ask("world.get_resources", members{"resource": path})
	}
	s.resourceTrips++
	for i, r := range s.volley(ctx, requests) {
		var got struct{ Value any }
		known := cell{state: absent}
		switch err := r.into(&got); {
		case err == nil:
			known = cell{fetched, got.Value}
		case r.Refusal == nil:
			return err
		case !r.refused(codeNoResource) && !lacksResource.MatchString(r.Refusal.Message) && s.components[resources[i]].shape.readable != always:
			known.state = unsent
		}
		*s.table(resources[i]) = table{cells: map[uint64]cell{0: known}, counted: true, complete: true}
	}
	return nil
}

// fetch sees to it that the cells of the rows have their values.
func (s *source) fetch(ctx context.Context, c int, rows *external.Rows) error {
	if s.components[c].shape.form == sealedForm {
		_, err := s.Present(ctx, c, rows)
		return err
	}
	ids := s.missing(c, rows, unknown, held)
	if len(ids) == 0 {
		return nil
	} else if rows.Mask.Count() > 1 {
		_, _, err := s.Select(ctx, []int{c}, []int{c})
		return err
	}
	id, wanted := ids[0], []int{c}
	s.gets[id]++
	if s.gets[id] > 1 && s.listed(id) { // it is being shown
		for _, other := range s.listings[id].components {
			if other != c && other >= 0 && s.cell(other, id).state == held {
				wanted = append(wanted, other)
			}
		}
	}
	return s.get(ctx, map[uint64][]int{id: wanted})
}

// Read implements [external.Reader].
func (s *source) Read(ctx context.Context, c int, rows *external.Rows, into *column.Page) (err error) {
	switch {
	case !s.components[c].resource:
		err = s.fetch(ctx, c, rows)
	case s.resourceTrips < fewTrips:
		err = s.getResources(ctx, []int{c})
	default:
		err = s.getResources(ctx, s.reflected(true))
	}
	if s.components[c].resource {
		return cmp.Or(err, s.put(c, 0, into, 0))
	}
	for slot, id := range rows.All() {
		err = cmp.Or(err, s.put(c, id, into, slot))
	}
	return err
}

func (s *source) put(c int, id uint64, into *column.Page, slot int) error {
	known, sh := s.cell(c, id), s.components[c].shape
	var v any = unreadable
	var bad *misfit
	switch {
	case known.state == fetched:
		v, bad = s.decode(sh, known.raw)
	case known.state != unsent:
		return nil
	case sh.Type != anyType && sh.form != sealedForm:
		return fmt.Errorf("cannot read %s: Bevy could not serialise it", names.Quote(into.Layout.Name))
	}
	if bad != nil {
		return fmt.Errorf("cannot read %s: %w; attach again to read it as free-form JSON", names.Quote(into.Layout.Name), bad)
	}
	into.Fill(slot, v)
	return nil
}
