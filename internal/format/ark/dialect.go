package ark

import (
	"math"
	"strconv"
	"strings"

	"github.com/ecsctl/ecsctl/internal/format/jsondoc"
)

// dialect is what differs between the saves of Ark and of Arche.
type dialect struct {
	name string
	// reservedSlots is the number of slots at the start that never hold an entity.
	reservedSlots uint64
}

var (
	arkDialect   = dialect{name: "Ark", reservedSlots: 2}
	archeDialect = dialect{name: "Arche", reservedSlots: 1}
)

const (
	// arkTargetSuffix is appended to the key of a relation to make the key of its target.
	arkTargetSuffix = ".ark.relation.Target"
	// archeTargetKey is the key of the target of an entity's only relation.
	archeTargetKey = "arche.relation.Target"
)

// dialectOf tells the dialects apart by the second slot. A reserved slot has the highest generation.
func dialectOf(slots node) dialect {
	index := 0
	for slot := range slots.All {
		if index == 1 && slot.Len() == 2 && slot.Children()[1].Text() == strconv.FormatUint(math.MaxUint32, 10) {
			return arkDialect
		}
		index++
	}
	if index == 0 {
		return arkDialect
	}
	return archeDialect
}

func isTargetKey(key string) bool {
	return key == archeTargetKey || strings.HasSuffix(key, arkTargetSuffix)
}

// targetKey returns the key under which a row has the target of a relation.
func (d dialect) targetKey(relation *componentType) string {
	if d == archeDialect {
		return archeTargetKey
	}
	return relation.name + arkTargetSuffix
}

// findRelations marks the types that have a target in some row.
func (f *File) findRelations() error {
	neverRelations := f.typesWithoutTarget()
	for row := range f.rows.All {
		for n := range row.All {
			if !isTargetKey(n.Key()) {
				continue
			}
			relation := row.ExactMember(strings.TrimSuffix(n.Key(), arkTargetSuffix))
			if n.Key() == archeTargetKey {
				relation = archeRelation(row, n, neverRelations)
			}
			if !relation.Is(jsondoc.Object) {
				return n.Errorf("this target has no relation beside it")
			}
			f.types[relation.Key()].targetField = "target"
		}
	}
	return nil
}

// typesWithoutTarget returns the types that a row of an Arche save has without any target.
func (f *File) typesWithoutTarget() map[string]bool {
	types := map[string]bool{}
	for row := range f.rows.All {
		if f.dialect != archeDialect || row.ExactMember(archeTargetKey).Exists() {
			continue
		}
		for n := range row.All {
			types[n.Key()] = true
		}
	}
	return types
}

// archeRelation returns the member of row that target belongs to. Arche writes it right after the
// target. A formatter may have sorted the keys, so the types in excluded are passed over.
func archeRelation(row, target node, excluded map[string]bool) (relation node) {
	isAfterTarget := false
	for n := range row.All {
		switch {
		case n == target:
			isAfterTarget = true
		case excluded[n.Key()], !n.Is(jsondoc.Object):
		case isAfterTarget:
			return n
		default:
			relation = n
		}
	}
	return relation
}
