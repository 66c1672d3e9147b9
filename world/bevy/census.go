package bevy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
)

// listsPerView is how many entities one view lists that nobody is waiting to hear of.
const listsPerView = 256

// view is what has been fetched since the entities were listed.
type view struct {
	living   []uint64 // in order
	disabled bool     // some of them are
	claimed  bool     // by Entities
	clock    *virtualTime

	tables map[int]*table
	// The round trips that were made: for components, for resources, and for each entity.
	queryTrips, resourceTrips int
	gets                      map[uint64]int
	selections                map[string][]uint64
	spare                     int // of listsPerView
}

// listing is what an entity holds.
type listing struct {
	components []int
	// machinery is set for a system or an observer, which the engine keeps as entities.
	machinery bool
	during    *view // nil once that is over
}

// virtualTime is the part that matters here of Time<Virtual>.
type virtualTime struct {
	Context struct {
		Paused bool `json:"paused"`
	} `json:"context"`
	Elapsed struct {
		Secs  int64 `json:"secs"`
		Nanos int64 `json:"nanos"`
	} `json:"elapsed"`
}

func (t *virtualTime) elapsed() time.Duration {
	return time.Duration(t.Elapsed.Secs)*time.Second + time.Duration(t.Elapsed.Nanos)
}

// row is one entity of a query's result.
type row struct {
	Entity     uint64          `json:"entity"`
	Components members         `json:"components"`
	Has        map[string]bool `json:"has"`
}

// queries returns the requests for one query. Bevy passes over disabled entities unless it is asked for just those.
func (s *source) queries(data members, with, without []string, disabled bool) []request {
	if s.types[resourcePath] != nil {
		without = append(slices.Clip(without), resourcePath)
	}
	query := func(with []string) request {
		return ask("world.query", members{"data": data, "filter": members{"with": append([]string{}, with...), "without": append([]string{}, without...)}})
	}
	if !disabled || slices.Contains(with, disabledPath) {
		return []request{query(with)}
	}
	return []request{query(with), query(append(slices.Clip(with), disabledPath))}
}

func rowsOf(replies ...reply) (all []row, err error) {
	for _, r := range replies {
		var rows []row
		if err := r.into(&rows); err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	for i := range all {
		all[i].Entity = flip(all[i].Entity)
	}
	return all, nil
}

func idsOf(rows []row) []uint64 {
	ids := make([]uint64, len(rows))
	for i, r := range rows {
		ids[i] = r.Entity
	}
	slices.SortFunc(ids, spelling.Compare)
	return slices.Compact(ids)
}

// refresh starts a new view.
func (s *source) refresh(ctx context.Context) error {
	replies := s.volley(ctx, slices.Concat(
		s.queries(members{}, nil, nil, true),
		s.queries(members{}, nil, s.paths(s.reflected(false)), false),
		[]request{ask("world.get_resources", members{"resource": virtualPath})},
	))
	enabled, err1 := rowsOf(replies[0])
	disabled, err2 := rowsOf(replies[1])
	bare, err3 := rowsOf(replies[2])
	if err := cmp.Or(err1, err2, err3, replies[3].failure); err != nil {
		return err
	}
	v := &view{
		living: idsOf(slices.Concat(enabled, disabled)), disabled: len(disabled) > 0, spare: listsPerView,
		tables: map[int]*table{}, gets: map[uint64]int{}, selections: map[string][]uint64{},
	}
	if replies[3].into(&struct{ Value **virtualTime }{&v.clock}) != nil {
		v.clock = nil // the game has none
	}
	if s.view != nil && s.clock != nil && v.clock != nil && v.clock.elapsed() < s.clock.elapsed() {
		return s.lose(errors.New("it has been restarted"))
	}
	s.view = v
	for id, l := range s.listings {
		l.during = nil
		if v.alive(id) {
			s.listings[id] = l
		} else {
			delete(s.listings, id)
		}
	}
	// No filter can tell machinery from an entity with nothing reflected.
	err := s.list(ctx, s.unlisted(idsOf(bare)))
	v.living = slices.DeleteFunc(v.living, func(id uint64) bool { return s.listings[id].machinery })
	return err
}

func (v *view) alive(id uint64) bool {
	_, found := slices.BinarySearchFunc(v.living, id, spelling.Compare)
	return found
}

// Entities implements [foreign.Reader].
func (s *source) Entities(ctx context.Context, ids []uint64) ([]uint64, error) {
	if s.claimed {
		if err := s.refresh(ctx); err != nil {
			return nil, err
		}
	}
	s.claimed = true
	return append(ids, s.living...), nil
}

// unlisted returns those of ids that were never listed, as far as the view can spare the requests.
func (s *source) unlisted(ids []uint64) []uint64 {
	ids = slices.DeleteFunc(ids, func(id uint64) bool { _, listed := s.listings[id]; return listed })
	ids = ids[:min(len(ids), s.spare)]
	s.spare -= len(ids)
	return ids
}

// listFor is list, unless nobody is waiting: old listings of many entities will then do.
func (s *source) listFor(ctx context.Context, ids []uint64) error {
	if len(ids) > 1 && core.IsBackground(ctx) {
		ids = s.unlisted(slices.Clone(ids))
	}
	return s.list(ctx, ids)
}

// list asks entities what they hold, once in a view, and takes on the components that are new.
func (s *source) list(ctx context.Context, ids []uint64) error {
	ids = slices.DeleteFunc(slices.Clone(ids), s.listed)
	slices.SortFunc(ids, spelling.Compare)
	ids = slices.Compact(ids)
	requests := make([]request, len(ids))
	for i, id := range ids {
		requests[i] = ask("world.list_components", members{"entity": flip(id)})
	}
	for i, r := range s.volley(ctx, requests) {
		var paths []string
		if err := r.into(&paths); err != nil && !r.refused(codeNoEntity) {
			return err
		}
		l := listing{machinery: slices.ContainsFunc(paths, isMachinery), during: s.view}
		for _, path := range paths {
			if s.number(path) < 0 && !l.machinery {
				s.add(&component{path: path, shape: sealed()})
			}
			c := s.number(path)
			l.components = append(l.components, c)
			if c >= 0 {
				s.components[c].used = true
			}
		}
		s.listings[ids[i]] = l
	}
	return nil
}

func (s *source) listed(id uint64) bool { return s.listings[id].during == s.view }

func isMachinery(path string) bool {
	return strings.HasPrefix(path, "bevy_ecs::") && slices.Contains([]string{"SystemIdMarker", "Observer", "IsResource"}, shortPath(path))
}

func sortedKeys[V any](m map[uint64]V) []uint64 { return slices.Sorted(maps.Keys(m)) }
