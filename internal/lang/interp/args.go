package interp

import (
	"errors"
	"fmt"

	"github.com/ecsctl/ecsctl/internal/lang/query"
	"github.com/ecsctl/ecsctl/internal/store/value"
	"github.com/ecsctl/ecsctl/schema"
)

// bindArgs creates the request's scope, with a variable for each of its arguments.
func (r *runner) bindArgs(args map[string]any) error {
	r.args = query.NewScope(r.session.vars)
	r.env.Scope = r.args
	if len(args) == 0 {
		return nil
	}
	r.literals = map[string]string{}
	return r.lockAndView(func() error {
		for name, arg := range args {
			v, err := r.importValue(arg)
			if err != nil {
				return fmt.Errorf("argument %s: %w", name, err)
			}
			r.args.Let(name, r.env.NewVar(v, nil))
			if !r.request.Background { // A background request makes no edit that would need a title.
				r.literals[name] = schema.Brief(r.env.Export(v))
			}
		}
		return nil
	})
}

// importValue converts a client's value to the form that expressions use.
func (r *runner) importValue(arg any) (any, error) {
	if err := value.CheckLimits(arg); err != nil {
		return nil, err
	}
	var failures error
	imported := value.Map(arg, func(leaf any) any {
		leaf, err := r.importScalar(leaf)
		failures = errors.Join(failures, err)
		return leaf
	})
	return imported, failures
}

func (r *runner) importScalar(v any) (any, error) {
	switch v := v.(type) {
	case nil, bool, int64, float64, string, schema.Entity:
		return v, nil
	case int:
		return int64(v), nil
	case uint64:
		if n := int64(v); n >= 0 {
			return n, nil
		}
		return v, nil
	case schema.Ref:
		return r.env.Entity(v.ID)
	default:
		return v, fmt.Errorf("a %T is not a value", v)
	}
}
