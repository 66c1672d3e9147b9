package scene

import (
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/schema"
)

// These are the paths of the Bevy types that get special handling. The old ones are from before 0.16.
const (
	namePath            = "bevy_ecs::name::Name"
	childOfPath         = "bevy_ecs::hierarchy::ChildOf"
	childrenPath        = "bevy_ecs::hierarchy::Children"
	oldNamePath         = "bevy_core::name::Name"
	oldParentPath       = "bevy_hierarchy::components::parent::Parent"
	oldChildrenPath     = "bevy_hierarchy::components::children::Children"
	transformPath       = "bevy_transform::components::transform::Transform"
	globalTransformPath = "bevy_transform::components::global_transform::GlobalTransform"
)

func isNamePath(path string) bool     { return path == namePath || path == oldNamePath }
func isParentPath(path string) bool   { return path == childOfPath || path == oldParentPath }
func isChildrenPath(path string) bool { return path == childrenPath || path == oldChildrenPath }

// impliedTypes returns the types for names and the hierarchy that a scene with the given type paths
// lacks, and that its game can load. Their paths changed in Bevy 0.16, so there are none if the scene
// does not show its version.
func (f *File) impliedTypes(paths []string) []*rustType {
	isNew := func(path string) bool { return path == namePath || path == childOfPath || path == childrenPath }
	isOld := func(path string) bool {
		return strings.HasPrefix(path, "bevy_core::") || strings.HasPrefix(path, "bevy_hierarchy::")
	}
	parent := containerShape(newtypeForm, newShape(entityForm, schema.KindEntity))
	children := containerShape(newtypeForm, containerShape(listForm, newShape(entityForm, schema.KindEntity)))
	children.children[0].multiline = true

	var implied []*rustType
	switch {
	case f.doc.HasExtensions:
		// An extension can change how a newtype is spelled.
	case f.resources == nil || slices.ContainsFunc(paths, isOld):
		// An old Name has one of two forms, depending on the game's features.
		implied = []*rustType{{path: oldParentPath, shape: parent}, {path: oldChildrenPath, shape: children}}
	case f.ids.inverted || slices.ContainsFunc(paths, isNew):
		name := newShape(scalarForm, schema.KindString)
		implied = []*rustType{{path: namePath, shape: name}, {path: childOfPath, shape: parent}, {path: childrenPath, shape: children}}
	}
	// A game that saves parents without their Children must rebuild those, so it is given none.
	rebuildsChildren := slices.ContainsFunc(paths, isParentPath)
	return slices.DeleteFunc(implied, func(t *rustType) bool {
		return slices.Contains(paths, t.path) || (rebuildsChildren && isChildrenPath(t.path))
	})
}

// refine adds what is known of one of Bevy's own types to the shape that was inferred for it.
func refine(t *rustType) *shape {
	path := t.path
	s := t.shape
	isVisibility := strings.HasPrefix(path, "bevy_") && strings.HasSuffix(path, "::visibility::Visibility")
	switch {
	case path == oldNamePath && s.form == structForm && isHashedName(s):
		s = newShape(hashedNameForm, schema.KindString)
		s.names = t.values
	case path == transformPath:
		setDefault(s, "scale", &schema.Object{Keys: []any{"x", "y", "z"}, Values: []any{1.0, 1.0, 1.0}})
		setDefault(s, "rotation", &schema.Object{Keys: []any{"w"}, Values: []any{1.0}})
	case path == globalTransformPath && s.form == newtypeForm && isAffine(s.children[0]):
		return containerShape(newtypeForm, affineShape())
	case isVisibility && s.form == enumForm:
		for _, variant := range []string{"Inherited", "Hidden", "Visible"} {
			if fieldIndex(s.Type, variant) < 0 {
				s.addField(variant, nil)
			}
		}
		// The first variant is the one that a new component starts with.
		i := fieldIndex(s.Type, "Inherited")
		s.Fields[0], s.Fields[i] = s.Fields[i], s.Fields[0]
		s.children[0], s.children[i] = s.children[i], s.children[0]
	}
	return s
}

// isHashedName reports whether a struct is (hash: 1, name: "text").
func isHashedName(s *shape) bool {
	hash := fieldIndex(s.Type, "hash")
	name := fieldIndex(s.Type, "name")
	if len(s.Fields) != 2 || hash < 0 || name < 0 {
		return false
	}
	return !s.children[hash].omitsNil && s.children[name].form == scalarForm && s.Fields[name].Type.Kind == schema.KindString
}

// setDefault gives a field of a struct a default, if it has that field and the value fits it.
func setDefault(s *shape, field string, value any) {
	if i := fieldIndex(s.Type, field); i >= 0 && s.form == structForm {
		s.Fields[i].Default, _ = s.Fields[i].Type.Coerce(value)
	}
}

const affineLength = 12

func isAffine(s *shape) bool {
	return s.form == arrayForm && s.Len == affineLength && s.children[0].form == scalarForm && s.Elem.Kind == schema.KindFloat
}

// affineShape returns the shape of glam's Affine3A: a matrix of three vectors, and a translation.
func affineShape() *shape {
	structOf := func(t *schema.Type, names ...string) *schema.Type {
		s := &schema.Type{Kind: schema.KindStruct}
		for _, name := range names {
			s.Fields = append(s.Fields, schema.Field{Name: name, Type: t})
		}
		return s
	}
	number := &shape{Type: &schema.Type{Kind: schema.KindFloat, Bits: 64}, form: scalarForm}
	vector := structOf(number.Type, "x", "y", "z")
	affine := structOf(vector, "matrix3", "translation")
	affine.Fields[0].Type = structOf(vector, "x_axis", "y_axis", "z_axis")
	return &shape{Type: affine, form: affineForm, children: []*shape{number}}
}
