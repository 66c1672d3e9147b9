package brp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine"
	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/column"
)

// Pull implements [engine.Session]. The protocol cannot say what has changed, so the delta gives
// the living entities and each subscribed table in full.
func (s *Session) Pull(ctx context.Context, sub engine.Subscription) (engine.Delta, error) {
	if sub.Structure {
		if err := s.Renew(ctx); err != nil {
			return engine.Delta{}, err
		}
	}
	for {
		// Each new attempt follows a change of type, and a type can change only a few times.
		delta, err := s.readDelta(ctx, sub)
		if !errors.Is(err, core.ErrSchemaChanged) {
			return delta, err
		}
	}
}

// readDelta does the work of Pull in the current snapshot. It fails with [core.ErrSchemaChanged] if a
// value has changed a component's layout meanwhile.
func (s *Session) readDelta(ctx context.Context, sub engine.Subscription) (engine.Delta, error) {
	s.extendLayouts(sub.UserDefined)
	wanted := slices.DeleteFunc(slices.Clone(s.layouts), func(l *column.Layout) bool { return !sub.Wants(l.Name) })
	slices.SortFunc(wanted, func(a, b *column.Layout) int { return strings.Compare(a.Name, b.Name) })

	// A sample must not list every entity again in order to find the unreflected components.
	ctx = core.Background(ctx)
	ids, asked, err := s.selectEntities(ctx, nil, s.numbersOf(wanted))
	if err != nil {
		return engine.Delta{}, err
	}

	delta := engine.Delta{Define: s.pendingDefinitions(), Complete: wanted}
	if sub.Structure {
		living := s.snapshot.entities
		if asked {
			// An entity that the query did not find has died since the snapshot began.
			living = slices.DeleteFunc(slices.Clone(living), func(id uint64) bool { return !containsID(ids, id) })
		}
		s.updateHandles(living)
		delta.Complete = append([]*column.Layout{backend.Alive}, wanted...)
	}
	for _, l := range delta.Complete {
		chunks, err := s.readTable(ctx, l)
		if err != nil {
			return engine.Delta{}, err
		}
		delta.Chunks = append(delta.Chunks, chunks...)
	}
	if sub.Structure && s.hasGraph && !s.systemsListed {
		delta.Systems, err = s.listSystems(ctx)
		if err != nil {
			return engine.Delta{}, err
		}
		s.systemsListed = true
	}
	if sub.Structure {
		delta.Notice = s.disabling.takeWarning()
	}
	s.markReported(delta.Define)
	return delta, nil
}

// updateHandles records that exactly these entities are alive, and gives handles to the new ones.
func (s *Session) updateHandles(living []uint64) {
	registry := s.codec.ids
	comparison := registry.Compare(living, registry.Version())
	registry.MarkDead(comparison)
	registry.MarkAlive(comparison.NewIDs...)
}

// readTable returns a chunk for each page of a table that has rows.
func (s *Session) readTable(ctx context.Context, l *column.Layout) (chunks []engine.Chunk, err error) {
	add := func(n uint64, slots column.Mask) error {
		page := column.NewPage(l, n)
		page.Expand()
		if l == backend.Alive {
			page.Present = slots
		} else if err := s.Fetch(ctx, slots, page); err != nil {
			return err
		}
		if !page.Present.Empty() {
			chunks = append(chunks, engine.WholePage(page))
		}
		return nil
	}

	if l.Resource {
		err := add(0, column.First(1))
		return chunks, err
	}
	for n, rows := range s.codec.ids.Pages() {
		if rows == nil || rows.Mask.Empty() {
			continue
		}
		if err := add(uint64(n), rows.Mask); err != nil {
			return nil, err
		}
	}
	return chunks, nil
}
