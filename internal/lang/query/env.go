package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ecsctl/ecsctl/internal/lang/syntax"
	"github.com/ecsctl/ecsctl/internal/store/journal"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// Env is the state that programs read as they run. Its fields may change between commands. An Env
// and its programs are not safe for concurrent use.
type Env struct {
	Ctx     context.Context
	Tx      *journal.Tx
	Scope   *Scope
	Spawned Var // the entity last spawned
	// MaxBytes, if not 0, limits the total size of the variables in scope.
	MaxBytes int
	// RecordedTables, if set, returns the tables that can be read. Tx then shows a past that lacks others.
	RecordedTables func() []*journal.Table

	// current holds the current entity of each level: the command, and then each nested aggregate.
	current    [syntax.MaxNesting + 2]schema.Entity
	stack      []any         // the arguments of the VM's calls in progress
	generation uint64        // incremented to invalidate cached values
	steps      uint          // counts the calls of checkCanceled
	indexes    []*indexEntry // the temporary indexes of joins
}

// InvalidateCache invalidates the cached values of expressions that are evaluated only once. Call it
// whenever the world or a variable may have changed.
func (env *Env) InvalidateCache() { env.generation++ }

// SetSelf makes e the current entity.
func (env *Env) SetSelf(e schema.Entity) { env.current[0] = e }

// NewVar returns a variable that holds v. The type t may be nil if it is not known.
func (env *Env) NewVar(v any, t *schema.Type) Var {
	switch v := v.(type) {
	case schema.Entity:
		t = EntityType
	case *schema.Object:
		t = cmp.Or(t, mapType)
	case []any:
		notEntity := func(item any) bool { return classOfValue(item) != anEntity }
		if t == nil && len(v) > 0 && !slices.ContainsFunc(v, notEntity) {
			t = EntitiesType
		}
		t = cmp.Or(t, listType)
	}
	return Var{Value: v, Type: t, Epoch: env.Tx.Epoch()}
}

// Assign is [Scope.Let], but fails if the variables would then exceed MaxBytes.
func (env *Env) Assign(s *Scope, name string, v Var) error {
	if env.MaxBytes > 0 {
		v.bytes = value.Size(v.Value, env.MaxBytes)
		total := v.bytes - s.vars[name].bytes
		for scope := env.Scope; scope != nil; scope = scope.parent {
			total += scope.bytes
		}
		if total > env.MaxBytes {
			return fmt.Errorf("the game allows variables %d MiB in all; drop variable frees one", env.MaxBytes>>20)
		}
	}
	s.Let(name, v)
	return nil
}

// checkCanceled aborts the transaction if the context has ended. A function with a long loop calls
// it on every iteration, so it looks at the context only now and then.
func (env *Env) checkCanceled() {
	env.steps++
	if env.steps%1024 == 0 && env.Ctx.Err() != nil {
		journal.Fail("%w", context.Cause(env.Ctx))
	}
}

// Read returns the value of v, with the entities in it brought up to date by [journal.Tx.Refresh].
func (env *Env) Read(v Var) any { return env.Tx.Refresh(v.Value, v.Epoch) }
