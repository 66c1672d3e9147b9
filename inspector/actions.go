package inspector

import (
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// entityKeys returns the keys that act on the selected entity or on the marked ones. They work in
// every pane that shows entities.
func (s *session) entityKeys() keyGroup {
	add := ui.Bind("a", "add a component", s.addComponent).Needs(s.needWritable, s.needTargets)
	if s.focus == entityID {
		add.Hint = "add"
	}
	return keyGroup{"The selected or marked entities", []ui.Binding{
		add,
		ui.Bind("X", "remove a component", s.removeComponent).Needs(s.needWritable, s.needTargets),
		ui.Bind("n", "spawn an entity", s.spawnEmpty).Needs(s.needWritable),
		ui.Bind("c", "clone the selected entity", s.cloneSelected).Needs(s.needWritable, s.needLiveSelection),
		ui.Bind("N", "name the selected entity", s.askName).Needs(s.needWritable, s.needLiveSelection),
		ui.Bind("D", "despawn", s.despawn).Needs(s.needWritable, s.needTargets),
	}}
}

// needSelection is the [ui.Need] of a key that acts on the selected entity, dead or alive.
func (s *session) needSelection() string {
	if s.selectionPending && s.viewPending {
		return ui.Later
	}
	if s.selection.ref.ID == "" {
		return "no entity is selected"
	}
	return ""
}

// needLiveSelection is the [ui.Need] of a key that acts on the selected entity while it is alive.
func (s *session) needLiveSelection() string {
	if s.selection.ref.Dead && s.needSelection() == "" {
		return "the entity is dead"
	}
	return s.needSelection()
}

// needTargets is the [ui.Need] of a key that acts on the marked entities, or else on the selected
// one.
func (s *session) needTargets() string {
	if len(s.marks) > 0 {
		return ""
	}
	return s.needLiveSelection()
}

// targets returns the marked entities, or else the selected one, as a value to bind in a command
// and as a description for a dialog.
func (s *session) targets() (value any, description string) {
	if len(s.marks) == 0 {
		return s.selection.ref, s.selection.ref.String()
	}
	return s.marks.asList(), countNoun(len(s.marks), "marked entity")
}

func (s *session) addComponent() {
	targets, description := s.targets()
	var choices []choice
	for _, t := range s.catalog.Value.tables {
		if !t.resource {
			choices = append(choices, s.componentChoice(t, "add % to %", targets))
		}
	}
	s.pick("Add a component to "+description, choices)
}

// removeComponent offers the components that at least one of the targets has.
func (s *session) removeComponent() {
	targets, description := s.targets()
	entities := s.marks.asList()
	if len(entities) == 0 {
		entities = []any{targets}
	}
	fetchValue(s, link.Fill("flatten(map(%, components(#) ?? []))", entities), func(present []any) {
		var choices []choice
		for _, t := range s.catalog.Value.tables {
			if slices.Contains(present, any(t.Name)) {
				choices = append(choices, s.componentChoice(t, "remove % from %", targets))
			}
		}
		s.pick("Remove a component from "+description, choices)
	})
}

// componentChoice returns a choice that runs a command template with the name of t and the targets.
func (s *session) componentChoice(t table, template string, targets any) choice {
	return choice{
		label:  t.Name,
		detail: typeText(t.Type),
		take:   func() { s.run(template, link.Name(t.Name), targets) },
	}
}

func (s *session) spawnEmpty() {
	s.spawn(link.Raw("spawn"), func(e schema.Ref) {
		s.selectEntity(e)
		s.focusPane(entityID)
	})
}

func (s *session) cloneSelected() {
	s.spawn(link.Fill("spawn like %", s.selection.ref), func(e schema.Ref) {
		s.navigateTo(selection{ref: e})
	})
}

// spawn runs a spawn command, and calls done with the new entity.
func (s *session) spawn(code link.Code, done func(schema.Ref)) {
	s.runThen(code, func(_ []repl.Result, err error) {
		if err == nil {
			fetchValue(s, link.Raw("spawned"), done)
		}
	})
}

func (s *session) askName() {
	e := s.selection.ref
	s.ask("Name "+e.ID, "no text takes its name away", e.Name, func(text string, done func(error)) {
		if text == e.Name {
			done(nil)
		} else {
			s.submit(link.Fill("name % %", schema.Ref{ID: e.ID}, link.Name(text)), done)
		}
	})
}

func (s *session) despawn() {
	targets, words := s.targets()
	s.confirm("Despawn", "Despawn "+words+"?", func() {
		s.run("despawn %", targets)
		s.marks = nil
	})
}

// addProbe sets a breakpoint or a watch on a place. The world keeps and lists the command's text,
// so the place is written out and not bound as an argument.
func (s *session) addProbe(command string, place link.Code) {
	s.run(command+" %", link.Raw(place.String()))
	s.raise(watchesID)
}

// toggleColumn adds a field to the columns of the entity list, or removes it if it is there.
func (s *session) toggleColumn(f field) {
	columns := slices.DeleteFunc(slices.Clone(s.columns), f.equal)
	if len(columns) == len(s.columns) {
		columns = append(columns, f)
	}
	s.columns = columns
}
