package query

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/codec"
	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

func toEntity(env *Env, args []any) (any, error) {
	if text, ok := args[0].(string); ok {
		return env.Entity("@" + strings.TrimPrefix(text, "@"))
	}
	n, err := Integer(args[0])
	if err != nil {
		return nil, err
	}
	return env.Entity("@" + strconv.FormatInt(n, 10))
}

// entityID returns the number that an entity's id starts with.
func entityID(env *Env, e schema.Entity) any {
	text := env.Tx.IDs().Format(e)[len("@"):]
	suffix := strings.TrimLeft(text, "0123456789")
	n, _ := strconv.ParseUint(strings.TrimSuffix(text, suffix), 10, 64)
	if n > math.MaxInt64 {
		return n
	}
	return int64(n)
}

// NameOf returns the name of e, or nil.
func (env *Env) NameOf(e schema.Entity) any {
	if name := env.Tx.Name(e); name != "" {
		return name
	}
	return nil
}

func alive(env *Env, args []any) (any, error) {
	if args[0] == nil {
		return false, nil
	}
	e, err := as[schema.Entity](args[0], anEntity)
	return env.Tx.Alive(e), err
}

// refs returns the distinct entities that the components of e refer to, in order, or nil if e is
// dead.
func refs(env *Env, e schema.Entity) any {
	if !env.Tx.Alive(e) {
		return nil
	}
	found := []any{}
	for _, t := range env.Tx.Tables() {
		if value.MayRefer(t.Type) {
			value.Entities(env.Tx.Get(t, e, column.Whole), func(to schema.Entity, _ func() string) {
				found = append(found, to)
			})
		}
	}
	slices.SortFunc(found, schema.Compare)
	return slices.Compact(found)
}

// ComponentNames returns the names of e's components as a list, or nil if e is dead.
func (env *Env) ComponentNames(e schema.Entity) any {
	if !env.Tx.Alive(e) {
		return nil
	}
	tables := env.Tx.Tables()
	if env.RecordedTables != nil {
		tables = env.RecordedTables()
	}
	found := []any{}
	for _, t := range env.Tx.ComponentsAmong(tables, e) {
		found = append(found, t.Name)
	}
	return found
}

// Entity returns the entity with an id such as "@12". An id that has not been spawned yet comes
// back marked with [backend.Rewound], so that it never refers to the entity that later gets that
// id.
func (env *Env) Entity(id string) (schema.Entity, error) {
	if env.Tx.External() {
		// An external game's ids can be resolved only after its entities have been listed.
		env.Tx.Page(env.Tx.Entities(), 0)
	}
	e, err := codec.ParseID(env.Tx.IDs(), id)
	if e >= env.Tx.Meta.NextID && !env.Tx.Alive(e) {
		e |= backend.Rewound
	}
	return e, err
}

// Exists returns an error if v is an entity that was never spawned, or whose spawn was reverted.
func (env *Env) Exists(v any) error {
	if e, ok := v.(schema.Entity); ok && e&backend.Rewound != 0 {
		return fmt.Errorf("there is no entity %s", env.Tx.IDs().Format(e&^backend.Rewound))
	}
	return nil
}

// entityNamed returns the entity with the given name, or an error that suggests a similar name.
func (env *Env) entityNamed(name string) (schema.Entity, error) {
	if e := env.Tx.Named(name); e != 0 {
		return e, nil
	}
	all := env.Tx.AllNames()
	if i := slices.IndexFunc(all, func(other string) bool { return names.Equivalent(name, other) }); i >= 0 {
		return env.Tx.Named(all[i]), nil
	}
	if near, ok := names.Nearest(name, all); ok {
		return 0, errors.New("no entity is named @" + names.Quote(name) + "; did you mean @" + names.Quote(near) + "?")
	}
	if len(all) == 0 {
		return 0, errors.New("no entity is named @" + names.Quote(name) + "; " + env.namingAdvice(name))
	}
	return 0, errors.New("no entity is named @" + names.Quote(name))
}

// namingAdvice says how to find and name an entity, in a world where none has a name.
func (env *Env) namingAdvice(name string) string {
	condition := "COND"
	for _, t := range env.Tx.Tables() {
		if !t.Resource && t.Type != nil && t.Type.Kind == schema.KindString {
			condition = fmt.Sprintf("%s == %q", value.Root(t.Name), name)
			break
		}
	}
	advice := fmt.Sprintf("none has a name: find one by value with `select self where %s`, and name it with `name @ID %s`",
		condition, names.Quote(name))
	if env.Tx.External() {
		advice += ". " + names.GameNamesHint
	}
	return advice
}

// named returns the entity with a computed name, or nil if there is none.
func named(env *Env, args []any) (any, error) {
	name, err := as[string](args[0], aString)
	if e := env.Tx.Named(name); e != 0 {
		return e, nil
	}
	return nil, err
}

// mustBeNamed is @(E). It is like named, but an unknown name is an error.
func mustBeNamed(env *Env, args []any) (any, error) {
	name, err := as[string](args[0], "the name of an entity")
	if err != nil {
		return nil, err
	}
	return env.entityNamed(name)
}
