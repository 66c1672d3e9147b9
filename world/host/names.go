package host

import (
	"cmp"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// plainName returns the name that a component has unless another has it too.
func (spec layoutSpec) plainName() string {
	typeName, _, _ := strings.Cut(spec.typ.Name(), "[")
	return strings.ToValidUTF8(cmp.Or(spec.name, names.LowerCamel(typeName), "component"), "\uFFFD")
}

// warnIfNameless logs a warning if neither the game nor the Go type gives a component a name of its own.
// name is the one that the component got instead, such as bool.
func (spec layoutSpec) warnIfNameless(name string) {
	if spec.name != "" || spec.typ.PkgPath() != "" {
		return
	}
	kind := "component"
	if spec.resource {
		kind = "resource"
	}
	slog.Warn(fmt.Sprintf("ecsctl: a %s of type %s has no name, so it is called %s; pass a name in place of the empty string",
		kind, spec.typ, name))
}

// qualifiedName returns the name of t with its package, such as params.Stores, or "" if t has none.
func qualifiedName(t reflect.Type) string {
	if t.PkgPath() == "" || strings.Contains(t.Name(), "[") {
		return ""
	}
	return t.String()
}

// chooseNames returns the name and the aliases of a new component. others lists the components that
// are being added with it.
//
// Types of the same name from different packages are named with their packages. Each also answers to
// the plain name, with a number if that is taken. A name such as healthData also answers to health.
func (s *source) chooseNames(spec layoutSpec, others []layoutSpec) (name string, aliases []string) {
	plain := spec.plainName()
	name = plain
	for n := 2; s.isNameTaken(name); n++ {
		name = plain + strconv.Itoa(n)
	}
	if short := strings.TrimSuffix(plain, "Data"); short != plain && short != "" && name == plain {
		aliases = append(aliases, short)
	}

	qualified := qualifiedName(spec.typ)
	if spec.name != "" || qualified == "" || s.isNameTaken(qualified) {
		return name, aliases
	}
	isNamesake := func(other layoutSpec) bool {
		return other.plainName() == plain && other.typ.PkgPath() != spec.typ.PkgPath()
	}
	isOldNamesake := func(b binding) bool { return isNamesake(b.spec) }
	if slices.ContainsFunc(others, isNamesake) || slices.ContainsFunc(s.bindings, isOldNamesake) {
		return qualified, append(aliases, name)
	}
	return name, append(aliases, qualified)
}

// isNameTaken reports whether name is reserved, or belongs to a component or resource.
func (s *source) isNameTaken(name string) bool {
	hasName := func(l *column.Layout) bool {
		isQualified := l.Name == qualifiedName(l.Go) && l.Aliases != nil
		return l.Name == name || (isQualified && l.Aliases[len(l.Aliases)-1] == name)
	}
	return name == "self" || s.hasOverlay(name) || slices.ContainsFunc(s.layouts, hasName)
}
