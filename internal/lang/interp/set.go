package interp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/schema"
)

// write is an assignment worked out for one entity.
type write struct {
	*query.Assignment
	place query.Place
	v     any
}

// setter runs a set. The writes that kernels do not make take two passes: it
// works them all out from the state before the command, and only then makes them.
type setter struct {
	*compiler
	assignments []*query.Assignment
	update      *query.Update // nil if there is no current entity
	// shared is set if two writes may land in one place. staged then finds the first by its place.
	shared bool
	staged map[placeKey]int
	writes []write
}

type placeKey struct {
	entity schema.Entity
	path   string
}

func parseSet(p *parser) planner {
	var paths, values []*syntax.Expr
	var operators []string
	for ok := true; ok; ok = p.Comma() {
		paths = append(paths, p.Expr())
		if !slices.ContainsFunc([]string{"=", "+=", "-=", "*=", "/="}, p.Peek().Is) {
			p.Want("= and a value")
		}
		operators = append(operators, strings.TrimSuffix(p.Next().Text(), "="))
		p.More()
		values = append(values, p.Expr())
	}
	where := p.optionalClause("where")
	return func(c *compiler) (plan, error) {
		s := &setter{compiler: c}
		for i := range paths {
			if err := s.add(paths[i], operators[i], values[i]); err != nil {
				return nil, err
			}
		}
		cond, err := c.where(where)
		if err == nil && (cond != nil || slices.ContainsFunc(s.assignments, readsSelf)) {
			s.update = c.Update(s.assignments, cond, !s.shared)
		}
		return func(*runner) error { return s.run() }, err
	}
}

func (s *setter) add(path *syntax.Expr, operator string, value *syntax.Expr) (err error) {
	a := &query.Assignment{Operator: operator}
	if a.Path, err = s.Path(path, query.WithSelf); err != nil {
		return err
	}
	if a.Value, err = s.Value(value, query.WithSelf); err != nil {
		return err
	}
	home := a.Path.Home
	switch {
	case home != nil && home.IsTag():
		return path.Errorf("%s is a tag; use add or remove", path.Text())
	case home != nil:
		s.Write(home)
	case a.Path.InWorld():
		s.WritesAny = true
	}
	s.edits = s.edits || a.Path.InWorld()
	s.shared = s.shared || !a.Path.Own || slices.ContainsFunc(s.assignments, func(other *query.Assignment) bool { return !a.Path.Apart(other.Path) })
	s.assignments = append(s.assignments, a)
	if home == nil {
		return nil
	}
	if v, ok := a.Value.Constant(); ok && v != nil && operator == "" {
		return checkConstant(a.Value, a.Path.Type, path.Text())
	}
	if home.Inferred && s.analysis != nil {
		if err := needsFloat(a); err != nil {
			return err
		}
	}
	if home.Inferred && operator == "" {
		return nil // the type will widen if it must
	}
	return a.Path.Accepts(operator, a.Value)
}

func readsSelf(a *query.Assignment) bool { return a.Path.ReadsSelf() || a.Value.ReadsSelf() }

func (s *setter) run() (err error) {
	defer func() { s.writes, s.staged = nil, nil }()
	if s.shared {
		s.staged = map[placeKey]int{}
	}
	if s.update != nil {
		err = s.update.Run(s.stage)
	} else {
		err = s.stage(0)
	}
	if err == nil {
		err = s.overlap()
	}
	for i := 0; i < len(s.writes) && err == nil; i++ {
		w := &s.writes[i]
		t := w.Value.Type
		if w.Operator != "" {
			t = nil
		}
		if err = context.Cause(s.runner.ctx); err == nil {
			err = w.Value.Wrap(w.place.Set(w.v, t))
		}
	}
	s.runner.confirmChanged()
	return err
}

// overlap refuses a write inside the place of another, since one of them would be lost.
func (s *setter) overlap() error {
	for i := 0; s.shared && len(s.assignments) > 1 && i < len(s.writes); i++ {
		w := &s.writes[i]
		for outer := w.place; len(outer.Steps) > 0; {
			outer = outer.Parent()
			if _, ok := s.staged[placeKey{outer.Entity, outer.Path()}]; ok {
				return w.Path.Errorf("%s would be set both alone and as part of %s", w.place, outer.Path())
			}
		}
	}
	return nil
}

// stage works out the writes of one entity: all of them, or none if it is skipped.
func (s *setter) stage(e schema.Entity) error {
	var buffer [4]write
	mine := buffer[:0]
	for _, a := range s.assignments {
		w, skip, err := s.workOut(a)
		if skip || err != nil {
			return s.env.Blame(err, e)
		}
		mine = append(mine, w)
	}
	for _, w := range mine {
		if err := s.merge(w); err != nil {
			return err
		}
	}
	return nil
}

func (s *setter) workOut(a *query.Assignment) (w write, skip bool, err error) {
	w.Assignment = a
	if w.place, err = a.Path.Resolve(); err == nil {
		err = w.place.Present()
		if t := w.place.Table; t != nil && t.Resource && !s.env.Tx.Has(t, 0) {
			err = fmt.Errorf("the game has not inserted %s", names.Quote(t.Name))
		}
	}
	if _, absent := errors.AsType[query.Absent](err); absent && a.Path.ReadsSelf() {
		return w, true, nil
	} else if err != nil {
		return w, false, a.Path.Wrap(err)
	}
	if w.place.Table == nil && w.place.Variable == "" {
		return w, false, a.Path.Errorf("%s is a whole entity; set one of its components or fields", a.Path.Text())
	}
	if w.v, err = a.Value.Eval(); err != nil || w.v != nil || (a.Operator == "" && w.place.Nilable()) {
		return w, false, err
	}
	if _, literal := a.Value.Constant(); !literal && readsSelf(a) {
		return w, true, nil
	}
	if a.Operator != "" && w.place.Nilable() {
		return w, false, nil
	}
	return w, false, a.Value.Wrap(w.unnilable())
}

// unnilable is the error for a nil where none can be. Only one that is written out may widen the type.
func (w write) unnilable() error {
	err := fmt.Errorf("%s cannot be nil", w.place)
	if _, literal := w.Value.Constant(); literal && w.Operator == "" {
		return query.Unfit(err, w.place.Type, nil)
	}
	return err
}

// merge adds a write to those staged.
func (s *setter) merge(w write) (err error) {
	var earlier *write
	if s.shared {
		key := placeKey{w.place.Entity, w.place.Path()}
		if i, ok := s.staged[key]; ok {
			earlier = &s.writes[i]
		} else {
			s.staged[key] = len(s.writes)
		}
	}
	switch {
	case w.Operator == "" && earlier != nil && (earlier.Operator != "" || schema.Compare(earlier.v, w.v) != 0):
		return w.Value.Errorf("%s would be set to both %s and %s", w.place, schema.Brief(s.env.Export(earlier.v)), schema.Brief(s.env.Export(w.v)))
	case w.Operator != "" && earlier != nil:
		earlier.Assignment = w.Assignment
		earlier.v, err = w.accumulate(earlier.v)
	case w.Operator != "":
		w.v, err = w.accumulate(w.place.Start(w.v))
	}
	if earlier == nil {
		s.writes = append(s.writes, w)
	}
	return err
}

func (w write) accumulate(old any) (any, error) {
	if old == nil || w.v == nil {
		return nil, nil
	}
	v, err := w.place.Accumulate(w.Operator, old, w.v)
	if err != nil {
		return nil, w.Value.Wrap(schema.At(w.place.String(), err))
	}
	return v, nil
}
