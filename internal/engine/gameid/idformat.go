package gameid

import (
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/schema"
)

// Style implements [backend.IDs].
func (r *Registry) Style() string { return r.format.Style }

// Format implements [backend.IDs].
func (r *Registry) Format(e schema.Entity) string { return formattedIDs{r, r.format}.Format(e) }

// Parse implements [backend.IDs].
func (r *Registry) Parse(text string) (schema.Entity, bool) {
	return formattedIDs{r, r.format}.Parse(text)
}

// Portable returns the ids as a world file spells them. See [backend.Portable].
func (r *Registry) Portable() backend.IDs {
	s, _ := backend.IDFormatOf(r.format.Style)
	return formattedIDs{r, s}
}

// formattedIDs is a [backend.IDs] that spells a registry's ids in a given format.
type formattedIDs struct {
	ids    *Registry
	format backend.IDFormat
}

func (s formattedIDs) Style() string { return s.format.Style }

// Format adds an "x" if the entity's id has passed to another entity, or has been forgotten.
func (s formattedIDs) Format(e schema.Entity) string {
	id, alive := s.ids.ID(e)
	if !alive && s.ids.lastHolder(id) != e {
		return "@" + s.format.Format(id) + "x"
	}
	return "@" + s.format.Format(id)
}

func (s formattedIDs) Parse(text string) (schema.Entity, bool) {
	id, superseded, ok := s.format.Read(text)
	if !ok {
		return 0, false
	}
	if superseded {
		return s.ids.Handle(id) | backend.Rewound, true
	}
	return s.ids.Handle(id), true
}
