package brp

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ecsctl/ecsctl/internal/core"
	"github.com/ecsctl/ecsctl/internal/engine"
)

// The entities on a screen are followed: each of the screen's snapshots fetches them by id, which
// costs the game little. What it learns takes precedence over the older results of a [queryCache].

// followLifetime is how long something is followed after the screen last read it.
const followLifetime = time.Second

// followedEntity says when the screen last read each part of an entity.
type followedEntity struct {
	components map[int]time.Time
	// readAloneAt is when a read last looked at this entity alone. While that is recent, the entity is
	// also listed, so that it is seen to gain and lose components.
	readAloneAt time.Time
}

// currentEntity is what a snapshot has fetched about a followed entity.
type currentEntity struct {
	cells map[int]cell
	// listed is set if the entity's listing is of this snapshot too.
	listed bool
}

// Follow implements [engine.Fetcher].
func (s *Session) Follow(ctx context.Context, set engine.ReadSet) {
	now := time.Now()
	usedQueries := set.Scanned
	components := s.numbersOf(set.Components)
	for _, e := range set.Entities {
		id, alive := s.codec.ids.ID(e)
		if !alive {
			continue
		}
		followed := s.followed[id]
		if followed == nil {
			followed = &followedEntity{components: map[int]time.Time{}}
			s.followed[id] = followed
		}
		if len(set.Entities) == 1 {
			followed.readAloneAt = now
		}

		current := s.snapshot.current[id]
		if !current.listed && len(components) == 0 {
			usedQueries = true
		}
		for _, c := range components {
			if state := s.cellOf(c, id).state; state != fetched && state != present {
				continue
			}
			followed.components[c] = now
			if _, isCurrent := current.cells[c]; !isCurrent && s.cacheFor(c).queried {
				usedQueries = true
			}
		}
	}
	if usedQueries {
		core.ReportAge(ctx, s.client.queries.age())
	}
}

// followPlan holds the requests that fetch the followed entities.
type followPlan struct {
	// requests has a listing for each of listed, and then a read for each of read.
	requests []request
	listed   []uint64
	read     []uint64
	// components holds what is read of each entity.
	components map[uint64][]int
}

// planFollowed forgets what has left the screen, and returns the requests for the rest.
func (s *Session) planFollowed() followPlan {
	isExpired := func(_ int, readAt time.Time) bool { return time.Since(readAt) > followLifetime }
	plan := followPlan{components: map[uint64][]int{}}
	for _, id := range sortedKeys(s.followed) {
		followed := s.followed[id]
		maps.DeleteFunc(followed.components, isExpired)
		needsListing := time.Since(followed.readAloneAt) <= followLifetime
		needsValues := len(followed.components) > 0
		if needsListing {
			plan.listed = append(plan.listed, id)
		}
		if needsValues {
			plan.read = append(plan.read, id)
			plan.components[id] = slices.Sorted(maps.Keys(followed.components))
		}
		if !needsListing && !needsValues {
			delete(s.followed, id)
		}
	}

	for _, id := range plan.listed {
		plan.requests = append(plan.requests, listRequest(id))
	}
	for _, id := range plan.read {
		plan.requests = append(plan.requests, s.getRequest(id, plan.components[id]))
	}
	return plan
}

// storeFollowed puts the replies to a plan's requests into the snapshot.
func (s *Session) storeFollowed(ctx context.Context, plan followPlan, replies []reply) error {
	listings, values := replies[:len(plan.listed)], replies[len(plan.listed):]
	if err := s.findRenamedTypes(ctx, plan.listed, listings); err != nil {
		return err
	}
	for i, id := range plan.listed {
		if s.noticeDeath(id, listings[i]) {
			continue
		}
		var paths []string
		if err := listings[i].decode(&paths); err != nil {
			return err
		}
		s.storeListing(id, paths)
		s.snapshot.current[id] = currentEntity{listed: true}
	}
	for i, id := range plan.read {
		if s.noticeDeath(id, values[i]) {
			continue
		}
		cells, err := s.decodeCells(plan.components[id], values[i])
		if err != nil {
			return err
		}
		current := s.snapshot.current[id]
		current.cells = cells
		s.snapshot.current[id] = current
	}
	return nil
}

// noticeDeath reports whether a reply says that its entity has died. The entity then stays out of
// later snapshots, although a cached query may still list it.
func (s *Session) noticeDeath(id uint64, r reply) bool {
	if !r.hasCode(codeNoEntity) {
		return false
	}
	s.dead[id] = true
	delete(s.followed, id)
	return true
}

// withCurrent corrects what the cache says about component c of an entity, if the entity is followed.
func (s *Session) withCurrent(cached cell, c int, id uint64) cell {
	current := s.snapshot.current[id]
	if result, ok := current.cells[c]; ok {
		return result
	}
	switch {
	case !current.listed:
		return cached
	case !slices.Contains(s.listings[id].components, c):
		return cell{state: absent}
	case !cached.exists():
		return cell{state: present}
	}
	return cached
}
