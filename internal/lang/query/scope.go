package query

import (
	"maps"

	"github.com/ecsctl/ecsctl/schema"
)

// Var is the value of a variable.
type Var struct {
	Value any
	Type  *schema.Type // nil if unknown
	Epoch int          // see [journal.Tx.Refresh]

	bytes int // the size of Value, if [Env.Assign] has measured it
}

// Scope holds the variables of one block.
type Scope struct {
	parent *Scope
	vars   map[string]Var
	bytes  int // the total of the variables' sizes

	// original is nil until the first checkpoint. For each name that has changed since the latest
	// one, it holds the variable as it was then, or nil if there was none.
	original map[string]*Var
}

// NewScope returns an empty scope inside parent, which may be nil.
func NewScope(parent *Scope) *Scope { return &Scope{parent: parent} }

// Let declares a variable in s.
func (s *Scope) Let(name string, v Var) {
	if s.vars == nil {
		s.vars = map[string]Var{}
	}
	s.remove(name)
	s.vars[name] = v
	s.bytes += v.bytes
}

// remove deletes a variable from s, if it is there, and notes its old state for a checkpoint.
func (s *Scope) remove(name string) {
	old, existed := s.vars[name]
	if _, noted := s.original[name]; s.original != nil && !noted {
		s.original[name] = nil
		if existed {
			s.original[name] = new(old)
		}
	}
	s.bytes -= old.bytes
	delete(s.vars, name)
}

// Declares reports whether the variable is declared in s itself, and not in a parent.
func (s *Scope) Declares(name string) bool { return s.declaring(name) == s }

// Drop removes the innermost variable with the name, and reports whether there was one.
func (s *Scope) Drop(name string) bool {
	holder := s.declaring(name)
	if holder != nil {
		holder.remove(name)
	}
	return holder != nil
}

// Lookup returns the innermost variable with the name.
func (s *Scope) Lookup(name string) (Var, bool) {
	if holder := s.declaring(name); holder != nil {
		return holder.vars[name], true
	}
	return Var{}, false
}

// declaring returns the innermost scope that declares the name, or nil.
func (s *Scope) declaring(name string) *Scope {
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

// Checkpoint returns a function that restores every variable of s and its parents to its present
// value. The function is valid until the next checkpoint of any of those scopes.
func (s *Scope) Checkpoint() (restore func()) {
	for scope := s; scope != nil; scope = scope.parent {
		scope.original = map[string]*Var{}
	}
	return s.rollback
}

func (s *Scope) rollback() {
	for ; s != nil; s = s.parent {
		original := s.original
		s.original = nil
		for name, v := range original {
			if v == nil {
				s.remove(name)
			} else {
				s.Let(name, *v)
			}
		}
	}
}
