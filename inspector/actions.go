package inspector

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/tui/link"
	"github.com/ecsctl/ecsctl/internal/tui/prompt"
	"github.com/ecsctl/ecsctl/internal/tui/ui"
	"github.com/ecsctl/ecsctl/repl"
	"github.com/ecsctl/ecsctl/schema"
)

// entityKeys act on the selected entity or the marked ones, in every pane that shows entities.
func (s *session) entityKeys() keyGroup {
	some := func() string {
		if len(s.marks) > 0 {
			return ""
		}
		return s.needLiveSelection()
	}
	add := ui.Bind("a", "add a component", s.addComponent).Needs(s.needWritable, some)
	if s.focus == entityID {
		add.Hint = "add"
	}
	return keyGroup{"The selected or marked entities", []ui.Binding{
		add,
		ui.Bind("X", "remove a component", s.removeComponent).Needs(s.needWritable, some),
		ui.Bind("n", "spawn an entity", func() { s.spawn(link.Raw("spawn"), func(e selection) { s.selectEntity(e.ref); s.focusPane(entityID) }) }).Needs(s.needWritable),
		ui.Bind("c", "clone the selected entity", func() { s.spawn(link.Fill("spawn like %", s.selection.ref), s.navigateTo) }).Needs(s.needWritable, s.needLiveSelection),
		ui.Bind("N", "name the selected entity", s.askName).Needs(s.needWritable, s.needLiveSelection),
		ui.Bind("D", "despawn", s.despawn).Needs(s.needWritable, some),
	}}
}

// needSelection and living are needs of keys that act on the selected entity.
func (s *session) needSelection() string {
	if s.selectionPending && s.viewPending {
		return ui.Later
	}
	if s.selection.ref.ID == "" {
		return "no entity is selected"
	}
	return ""
}

func (s *session) needLiveSelection() string {
	if s.selection.ref.Dead && s.needSelection() == "" {
		return "the entity is dead"
	}
	return s.needSelection()
}

// targets returns what a key acts on, as a value and in words: the marked entities, or else the selected one.
func (s *session) targets() (value any, words string) {
	if len(s.marks) == 0 {
		return s.selection.ref, s.selection.ref.String()
	}
	return s.marks.asList(), countNoun(len(s.marks), "marked entity")
}

func (s *session) addComponent() {
	targets, words := s.targets()
	var choices []choice
	for _, t := range s.catalog.Value.tables {
		if !t.resource {
			choices = append(choices, choice{label: t.Name, detail: typeText(t.Type), take: func() { s.run("add % to %", link.Name(t.Name), targets) }})
		}
	}
	s.pick("Add a component to "+words, choices)
}

func (s *session) removeComponent() {
	targets, words := s.targets()
	all := s.marks.asList()
	if len(all) == 0 {
		all = []any{targets}
	}
	fetch(s, func(ctx context.Context, conn repl.Conn) ([]any, error) {
		return link.Eval[[]any](ctx, conn, link.Fill("flatten(map(%, components(#) ?? []))", all))
	}, func(held []any) {
		var choices []choice
		for _, t := range s.catalog.Value.tables {
			if slices.Contains(held, any(t.Name)) {
				choices = append(choices, choice{label: t.Name, detail: typeText(t.Type), take: func() { s.run("remove % from %", link.Name(t.Name), targets) }})
			}
		}
		s.pick("Remove a component from "+words, choices)
	})
}

// spawn runs a command that makes an entity, and opens that.
func (s *session) spawn(code link.Code, open func(selection)) {
	s.runThen(code, func(_ []repl.Result, err error) {
		if err == nil {
			fetch(s, func(ctx context.Context, conn repl.Conn) (schema.Ref, error) {
				return link.Eval[schema.Ref](ctx, conn, link.Raw("spawned"))
			}, func(e schema.Ref) { open(selection{ref: e}) })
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

// why shows who changed a place.
func (s *session) why(place link.Code) {
	code := link.Fill("why %", place)
	s.runThen(code, func(results []repl.Result, err error) {
		var lines []ui.Line
		for _, result := range results {
			if rows, ok := result.(repl.Rows); !ok || rows.Total > 0 {
				lines = append(lines, prompt.Result(result)...)
			}
		}
		if err == nil && s.dialog == nil {
			s.open(newPager(code.String(), lines, s.close))
		}
	})
}

// addProbe sets a breakpoint or a watch. Their text is kept and shown, so a place is spelled out and not bound.
func (s *session) addProbe(command string, place link.Code) {
	s.run(command+" %", link.Raw(place.String()))
	s.raise(watchesID)
}

// toggleColumn adds a field to the table of entities, or takes it out.
func (s *session) toggleColumn(f field) {
	kept := slices.DeleteFunc(slices.Clone(s.columns), func(other field) bool { return other.selector == f.selector })
	if len(kept) == len(s.columns) {
		kept = append(kept, f)
	}
	s.columns = kept
}
