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

// assignmentSpec is one assignment of a set command, as written.
type assignmentSpec struct {
	path     *syntax.Expr
	operator string // empty for =, and otherwise the arithmetic operator, such as "+" for +=
	value    *syntax.Expr
}

// setter is a compiled set command.
//
// Every assignment must see the world as it was before the command. The setter therefore first
// stages all the writes, and then applies them. Writes that kernels can make bypass the staging.
type setter struct {
	*compiler
	assignments []*query.Assignment
	update      *query.Update // scans the entities; nil if the command has no current entity
	mayCollide  bool          // two writes may go to the same place

	// These fields last for one run.
	staged       []stagedWrite
	indexOfPlace map[placeKey]int // indexes staged; used only if mayCollide is set
}

// stagedWrite is an assignment that has been evaluated for one entity, and not yet applied.
type stagedWrite struct {
	assignment *query.Assignment
	place      query.Place
	value      any
	// valueType is the type that a variable gets with the value, or nil if that is unknown.
	valueType *schema.Type
}

// placeKey identifies a [query.Place] in a map.
type placeKey struct {
	entity schema.Entity
	path   string
}

func keyOfPlace(place query.Place) placeKey { return placeKey{place.Entity, place.Path()} }

func parseSet(p *parser) checker {
	specs, where := p.setClauses()
	return func(c *compiler) (executor, error) { return c.set(specs, where) }
}

// setClauses reads what follows the word set.
func (p *parser) setClauses() (specs []assignmentSpec, where *syntax.Expr) {
	for more := true; more; more = p.Comma() {
		specs = append(specs, p.assignmentSpec())
	}
	return specs, p.optionalClause("where")
}

// set compiles a set command.
func (c *compiler) set(specs []assignmentSpec, where *syntax.Expr) (executor, error) {
	s := &setter{compiler: c}
	for _, spec := range specs {
		if err := s.addAssignment(spec); err != nil {
			return nil, err
		}
	}
	cond, err := c.where(where)
	if err != nil {
		return nil, err
	}
	if cond != nil || slices.ContainsFunc(s.assignments, assignmentReadsSelf) {
		s.update = c.Update(s.assignments, cond, !s.mayCollide)
	}
	return func(*runner) error { return s.run() }, nil
}

func (p *parser) assignmentSpec() assignmentSpec {
	path := p.Expr()
	if !p.Peek().IsAssignment() {
		p.Want("= and a value")
	}
	operator := strings.TrimSuffix(p.Next().Text(), "=")
	p.More()
	return assignmentSpec{path: path, operator: operator, value: p.Expr()}
}

// addAssignment compiles an assignment, and records what it writes.
func (s *setter) addAssignment(spec assignmentSpec) error {
	path, err := s.Path(spec.path, query.WithSelf)
	if err != nil {
		return err
	}
	program, err := s.Value(spec.value, query.WithSelf)
	if err != nil {
		return err
	}

	table := path.Home // nil for a variable, or if the table is known only at run time
	switch {
	case table != nil && table.MayBeBool:
		notBool := fmt.Errorf("%s is a tag; use add or remove", spec.path.Text())
		return spec.path.Wrap(query.WrapTypeMismatch(notBool, table.Type, false))
	case table != nil && table.IsTag():
		return spec.path.Errorf("%s is a tag; use add or remove", spec.path.Text())
	case table != nil:
		s.Write(table)
	case path.InWorld():
		s.WritesAny = true
	}
	if path.InWorld() {
		s.edits = true
	}
	overlapsPath := func(other *query.Assignment) bool { return !path.DisjointFrom(other.Path) }
	if !path.Own || slices.ContainsFunc(s.assignments, overlapsPath) {
		s.mayCollide = true
	}

	a := &query.Assignment{Path: path, Operator: spec.operator, Value: program}
	s.assignments = append(s.assignments, a)
	if a.MergesIntoVector() {
		s.runner.warnOnce(fmt.Sprintf("+= with a map replaces the fields that the map has; to add it, write set %[1]s = %[1]s + %s",
			spec.path.Text(), summarize(spec.value.Text())))
	}
	return s.checkTypes(a, spec.path.Text())
}

// checkTypes returns an error if it is already clear that the value of a does not fit its path.
func (s *setter) checkTypes(a *query.Assignment, pathText string) error {
	table := a.Path.Home
	if table == nil {
		return nil
	}
	if v, ok := a.Value.Constant(); ok && v != nil && a.Operator == "" {
		return checkConstant(a.Value, a.Path.Type, pathText)
	}
	if table.Inferred && s.analysis != nil {
		if err := checkStaysInteger(a); err != nil {
			return err
		}
	}
	if table.Inferred && a.Operator == "" {
		return nil // an inferred type widens to fit the value
	}
	return a.Path.Accepts(a.Operator, a.Value)
}

func assignmentReadsSelf(a *query.Assignment) bool { return a.Path.ReadsSelf() || a.Value.ReadsSelf() }

func (s *setter) run() error {
	defer func() {
		s.staged = nil
		s.indexOfPlace = nil
	}()
	if s.mayCollide {
		s.indexOfPlace = map[placeKey]int{}
	}
	s.runner.confirmChanged()

	if err := s.stageAll(); err != nil {
		return err
	}
	if err := s.checkNestedWrites(); err != nil {
		return err
	}
	return s.applyStaged()
}

func (s *setter) stageAll() error {
	if s.update == nil {
		return s.stageEntity(0)
	}
	return s.update.Run(s.stageEntity)
}

// stageEntity stages the writes of one entity. If one assignment skips the entity, they all do.
func (s *setter) stageEntity(e schema.Entity) error {
	var buffer [4]stagedWrite // spares most commands an allocation for each entity
	writes := buffer[:0]
	for _, a := range s.assignments {
		w, skip, err := s.evalAssignment(a)
		if skip || err != nil {
			return s.env.WrapEntityError(err, e)
		}
		writes = append(writes, w)
	}
	for _, w := range writes {
		if err := s.stage(w); err != nil {
			return err
		}
	}
	return nil
}

// evalAssignment evaluates both sides of a for the current entity. It skips an entity that lacks the
// place, or that lacks something which the value is computed from.
func (s *setter) evalAssignment(a *query.Assignment) (w stagedWrite, skip bool, err error) {
	w.assignment = a
	w.place, err = s.resolvePlace(a.Path)
	if err != nil {
		if _, absent := errors.AsType[query.Absent](err); absent && a.Path.ReadsSelf() {
			return w, true, nil
		}
		return w, false, a.Path.Wrap(err)
	}
	if w.place.Table == nil && w.place.Variable == "" {
		return w, false, a.Path.Errorf("%s is a whole entity; set one of its components or fields", a.Path.Text())
	}

	w.value, err = a.Value.Eval()
	w.valueType = a.ResultType(w.place, w.value)
	if err == nil && w.value == nil {
		skip, err = checkNilValue(a, w.place)
	}
	return w, skip, err
}

// resolvePlace returns the place that path leads to, or an error if that place does not exist.
func (s *setter) resolvePlace(path *query.Path) (query.Place, error) {
	place, err := path.Resolve()
	if err != nil {
		return place, err
	}
	if t := place.Table; t != nil && t.Resource && !s.tx().Has(t, 0) {
		return place, fmt.Errorf("the game has not inserted %s", names.Quote(t.Name))
	}
	return place, place.Present()
}

// checkNilValue decides what happens when the value of a is nil: the nil is written, or the entity
// is skipped, or the command fails.
func checkNilValue(a *query.Assignment, place query.Place) (skip bool, err error) {
	_, isConstant := a.Value.Constant()
	switch {
	case a.Operator == "" && place.Nilable():
		return false, nil
	case !isConstant && assignmentReadsSelf(a):
		return true, nil
	case place.Nilable():
		return false, nil
	}
	err = fmt.Errorf("%s cannot be nil", place)
	if isConstant && a.Operator == "" {
		// Only a nil that the user wrote out may widen an inferred type.
		err = query.WrapTypeMismatch(err, place.Type, nil)
	}
	return false, a.Value.Wrap(err)
}

// stage adds w to the staged writes, or merges it into an earlier write to the same place.
func (s *setter) stage(w stagedWrite) (err error) {
	if s.mayCollide {
		key := keyOfPlace(w.place)
		if i, ok := s.indexOfPlace[key]; ok {
			return s.mergeWrites(&s.staged[i], w)
		}
		s.indexOfPlace[key] = len(s.staged)
	}
	if w.assignment.Operator != "" {
		w.value, err = w.accumulate(w.place.Start(w.value))
	}
	s.staged = append(s.staged, w)
	return err
}

// mergeWrites combines two writes to one place. An operator such as += builds on the earlier write,
// but a plain = must agree with it.
func (s *setter) mergeWrites(earlier *stagedWrite, w stagedWrite) (err error) {
	if w.assignment.Operator != "" {
		earlier.assignment = w.assignment
		earlier.valueType = w.valueType
		earlier.value, err = w.accumulate(earlier.value)
		return err
	}
	if earlier.assignment.Operator != "" || schema.Compare(earlier.value, w.value) != 0 {
		return w.assignment.Value.Errorf("%s would be set to both %s and %s",
			w.place, schema.Brief(s.env.Export(earlier.value)), schema.Brief(s.env.Export(w.value)))
	}
	return nil
}

// accumulate applies the operator of w to old and the value of w. If either is nil, so is the result.
func (w stagedWrite) accumulate(old any) (any, error) {
	if old == nil || w.value == nil {
		return nil, nil
	}
	v, err := w.assignment.Accumulate(w.place, old, w.value)
	if err != nil {
		return nil, w.assignment.Value.Wrap(schema.At(w.place.String(), err))
	}
	return v, nil
}

// checkNestedWrites returns an error if one write goes inside the place of another, as health.hp is
// inside health. One of the two would be lost.
func (s *setter) checkNestedWrites() error {
	if !s.mayCollide || len(s.assignments) < 2 {
		return nil
	}
	for _, w := range s.staged {
		outer := w.place
		for len(outer.Steps) > 0 {
			outer = outer.Parent()
			if _, ok := s.indexOfPlace[keyOfPlace(outer)]; ok {
				return w.assignment.Path.Errorf("%s would be set both alone and as part of %s", w.place, outer.Path())
			}
		}
	}
	return nil
}

func (s *setter) applyStaged() error {
	for i := range s.staged {
		if err := context.Cause(s.runner.ctx); err != nil {
			return err
		}
		w := &s.staged[i]
		if err := w.place.Set(w.value, w.valueType); err != nil {
			return w.assignment.Value.Wrap(err)
		}
	}
	return nil
}
