package brp

import (
	"context"
	"slices"

	"github.com/ecsctl/ecsctl/internal/names"
)

// A listing names a component as the Rust compiler does, and the registry names it by its type path.
// The two differ for a type with #[type_path] or #[type_name], which would then look like two
// components: one that is reflected, and one that is not.

// findRenamedTypes looks at the listings of some entities before they are stored. If a name that is new
// belongs to a reflected component, it becomes another name for that component.
func (s *Session) findRenamedTypes(ctx context.Context, ids []uint64, listings []reply) error {
	var suspects []uint64 // for each new name, the first entity that has it
	var newPaths []string
	for i, r := range listings {
		var paths []string
		if r.decode(&paths) != nil || slices.ContainsFunc(paths, isInternalMarker) {
			continue // The caller reports the error.
		}
		for _, path := range paths {
			if c := s.numberOf(path); c >= 0 {
				s.components[c].listed = true
			} else if !isEnginePath(path) && !slices.Contains(newPaths, path) {
				newPaths = append(newPaths, path)
				suspects = append(suspects, ids[i])
			}
		}
	}
	candidates := s.numbersWhere(func(c *component) bool { return c.mayBeListedAs(newPaths) })
	if len(candidates) == 0 {
		return nil
	}

	var requests []request
	for _, id := range slices.Compact(suspects) {
		// The entity is listed again, so that a component that it has just gained is not mistaken.
		requests = append(requests, s.getRequest(id, candidates), listRequest(id))
	}
	for pair := range slices.Chunk(s.client.callBatch(ctx, requests), 2) {
		cells, err := s.decodeCells(candidates, pair[0])
		if err != nil {
			return err
		}
		var paths []string
		if pair[1].decode(&paths) == nil {
			s.matchRenamed(paths, slices.DeleteFunc(slices.Clone(candidates), func(c int) bool { return !cells[c].exists() }))
		}
	}
	return nil
}

// mayBeListedAs reports whether c could be what a listing calls by one of the paths. It could if no
// listing has named it, although the world uses it or it has the same short name.
func (c *component) mayBeListedAs(paths []string) bool {
	if len(paths) == 0 || c.listed || !c.isReflected() || c.resource || isEnginePath(c.path) {
		return false
	}
	return c.info.Component != nil || slices.ContainsFunc(paths, c.hasShortNameOf)
}

func (c *component) hasShortNameOf(path string) bool { return names.Short(path) == names.Short(c.path) }

// unknownPaths returns those of the paths that name no component yet, and are not the engine's.
func (s *Session) unknownPaths(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return s.numberOf(path) >= 0 || isEnginePath(path) })
}

// matchRenamed pairs the unknown names in an entity's listing with the reflected components that the
// entity has, but that its listing lacks. It goes by their short names, and then by elimination.
func (s *Session) matchRenamed(listed []string, held []int) {
	isListed := func(c int) bool {
		return slices.ContainsFunc(listed, func(path string) bool { return s.numberOf(path) == c })
	}
	for _, c := range held {
		unknown := s.unknownPaths(listed)
		if i := slices.IndexFunc(unknown, s.components[c].hasShortNameOf); i >= 0 && !isListed(c) {
			s.numbers[unknown[i]] = c
		}
	}
	unknown := s.unknownPaths(listed)
	unlisted := slices.DeleteFunc(held, isListed)
	if len(unknown) == 1 && len(unlisted) == 1 {
		s.numbers[unknown[0]] = unlisted[0]
	}
}
