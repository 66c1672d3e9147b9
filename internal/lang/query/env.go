// Package query checks expressions against a world's schema and evaluates them.
//
// One pass over expr's tree resolves names, works out types and builds a new
// tree in which every operator is a call to a function of ours, since expr's own
// wrap on overflow and fail on nil. expr's VM runs that tree.
//
// Absence is three-valued: reading what is not there gives nil, nil spreads
// through arithmetic and comparison, and only true matches.
package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Env is what programs read as they run. Its fields may change between
// commands. An Env and its programs are for one goroutine at a time.
type Env struct {
	Ctx     context.Context
	Tx      *journal.Tx
	Scope   *Scope
	Spawned Var // the entity last spawned
	// MaxBytes, if set, bounds the variables in scope together.
	MaxBytes int

	// selves has the current entity of the command, and then of each nested aggregate.
	selves     [syntax.MaxNesting + 2]schema.Entity
	generation uint64
	steps      uint
}

// Forget drops the values of expressions that are evaluated only once. Call it
// whenever the world or a variable may have changed.
func (env *Env) Forget() { env.generation++ }

// SetSelf makes e the current entity.
func (env *Env) SetSelf(e schema.Entity) { env.selves[0] = e }

// NewVar returns a variable that holds v, whose type may be nil if it is not known.
func (env *Env) NewVar(v any, t *schema.Type) Var {
	switch v := v.(type) {
	case schema.Entity:
		t = EntityType
	case *schema.Object:
		t = cmp.Or(t, mapType)
	case []any:
		if t == nil && len(v) > 0 && !slices.ContainsFunc(v, func(item any) bool { return classOfValue(item) != anEntity }) {
			t = EntitiesType
		}
		t = cmp.Or(t, listType)
	}
	return Var{Value: v, Type: t, Epoch: env.Tx.Epoch()}
}

// Assign is [Scope.Let] within MaxBytes.
func (env *Env) Assign(s *Scope, name string, v Var) error {
	if env.MaxBytes > 0 {
		v.bytes = value.Size(v.Value, env.MaxBytes)
		total := v.bytes - s.vars[name].bytes
		for scope := env.Scope; scope != nil; scope = scope.parent {
			for _, other := range scope.vars {
				total += other.bytes
			}
		}
		if total > env.MaxBytes {
			return fmt.Errorf("the game allows variables %d MiB in all; drop variable frees one", env.MaxBytes>>20)
		}
	}
	s.Let(name, v)
	return nil
}

// pace is one step of a loop inside a function. It ends the transaction once the context has ended.
func (env *Env) pace() {
	env.steps++
	if env.steps%1024 == 0 && env.Ctx.Err() != nil {
		journal.Fail("%w", context.Cause(env.Ctx))
	}
}

// Read returns the value of v.
func (env *Env) Read(v Var) any { return env.Tx.Refresh(v.Value, v.Epoch) }

// Var is the value of a variable.
type Var struct {
	Value any
	Type  *schema.Type // nil if unknown
	Epoch int          // see [journal.Tx.Refresh]

	bytes int // if [Env.Assign] has counted them
}

// Scope is the variables of one block.
type Scope struct {
	parent *Scope
	vars   map[string]Var
}

// NewScope returns an empty scope inside parent, which may be nil.
func NewScope(parent *Scope) *Scope { return &Scope{parent: parent} }

// Let declares a variable in s.
func (s *Scope) Let(name string, v Var) {
	if s.vars == nil {
		s.vars = map[string]Var{}
	}
	s.vars[name] = v
}

// Declares reports whether s itself has the variable.
func (s *Scope) Declares(name string) bool { return s.holder(name) == s }

// Drop removes the innermost variable with the name, and reports whether there was one.
func (s *Scope) Drop(name string) bool {
	holder := s.holder(name)
	if holder != nil {
		delete(holder.vars, name)
	}
	return holder != nil
}

// Lookup returns the innermost variable with the name.
func (s *Scope) Lookup(name string) (Var, bool) {
	if holder := s.holder(name); holder != nil {
		return holder.vars[name], true
	}
	return Var{}, false
}

func (s *Scope) holder(name string) *Scope {
	for ; s != nil; s = s.parent {
		if _, ok := s.vars[name]; ok {
			break
		}
	}
	return s
}

// Visible returns a copy of every variable that s can see.
func (s *Scope) Visible() map[string]Var {
	if s == nil {
		return map[string]Var{}
	}
	all := s.parent.Visible()
	maps.Copy(all, s.vars)
	return all
}

// Checkpoint returns a function that puts back every variable as it is now.
func (s *Scope) Checkpoint() (restore func()) {
	if s == nil {
		return func() {}
	}
	saved, outer := maps.Clone(s.vars), s.parent.Checkpoint()
	return func() {
		s.vars = saved
		outer()
	}
}
