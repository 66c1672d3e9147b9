package agent

import "github.com/ecsctl/ecsctl/internal/store/plan"

// trigger is the wire form of a [plan.Trigger].
type trigger struct {
	On     plan.Event `json:"on"`
	System string     `json:"system,omitzero"`
	field
	Where []comparison `json:"where,omitzero"`
}

type field struct {
	Component string   `json:"component,omitzero"`
	ID        string   `json:"id,omitzero"`
	Path      []string `json:"path,omitzero"`
}

type comparison struct {
	Left  operand `json:"left"`
	Op    plan.Op `json:"op"`
	Right operand `json:"right"`
}

type operand struct {
	field
	Old   bool `json:"old,omitzero"`
	Value any  `json:"value,omitzero"`
}

// guard returns the wire form of a guard. An empty guard stays distinct from none.
func (t *translator) guard(guard plan.Guard) []trigger {
	if guard == nil {
		return nil
	}
	triggers := make([]trigger, len(guard))
	for i, from := range guard {
		triggers[i] = trigger{On: from.On, System: from.System, field: t.field(from.Field)}
		for _, c := range from.Where {
			triggers[i].Where = append(triggers[i].Where, comparison{Left: t.operand(c.Left), Op: c.Op, Right: t.operand(c.Right)})
		}
	}
	return triggers
}

func (t *translator) operand(o plan.Operand) operand {
	return operand{field: t.field(o.Field), Old: o.Old, Value: o.Value}
}

func (t *translator) field(f plan.Field) field {
	out := field{Component: f.Component, Path: f.Path}
	if f.Entity != 0 {
		out.ID = t.wireID(f.Entity)
	}
	return out
}
