package brp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/names"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

const graphMethod = "schedule.graph"

// frameSchedules are the schedules of a standard frame, in order. No others are asked for, because
// Bevy initialises a schedule in order to describe it, and the game may not be ready for that.
var frameSchedules = []string{
	"First", "PreUpdate", "StateTransition", "RunFixedMainLoop",
	"FixedFirst", "FixedPreUpdate", "FixedUpdate", "FixedPostUpdate", "FixedLast",
	"Update", "SpawnScene", "PostUpdate", "Last",
}

// systemInfo describes one of the game's systems.
type systemInfo struct {
	ID       int // the plugin's number for the system
	Path     string
	Schedule string
	Access   *systemAccess // nil if it is unbounded or unknown
}

// systemAccess has the type paths of what a system reads and writes.
type systemAccess struct{ Reads, Writes []string }

// scheduleGraph is the part of the result of schedule.graph that this package uses.
type scheduleGraph struct {
	Systems    []graphSystem // in running order
	Components []struct{ Name string }
}

type graphSystem struct {
	Name          string
	ApplyDeferred bool `json:"apply_deferred"`
	Exclusive     bool
	// Accesses is nil before Bevy 0.20.
	Accesses []struct {
		Access struct {
			Reads, Writes  []int // indexes of the graph's components
			ReadsInverted  bool  `json:"reads_inverted"`
			WritesInverted bool  `json:"writes_inverted"`
		}
	} `json:"filtered_accesses"`
}

// listSystems asks a game without the plugin for the systems of its frame.
func (s *Session) listSystems(ctx context.Context) ([]*journal.System, error) {
	var requests []request
	for _, label := range frameSchedules {
		requests = append(requests, newRequest(graphMethod, jsonObject{"schedule_label": label}))
	}
	var infos []systemInfo
	for i, r := range s.client.exchange(ctx, requests) {
		if r.Error != nil {
			continue // The game lacks this schedule, or another client holds the game inside it.
		}
		var result struct {
			Graph scheduleGraph `json:"schedule_data"`
		}
		if err := r.decode(&result); err != nil {
			return nil, err
		}
		for _, sys := range result.Graph.Systems {
			if !sys.ApplyDeferred {
				infos = append(infos, systemInfo{Path: sys.Name, Schedule: frameSchedules[i], Access: result.Graph.accessOf(sys)})
			}
		}
	}
	return s.describeSystems(infos), nil
}

// accessOf returns what a system uses, or nil if that is unbounded or unknown.
func (g scheduleGraph) accessOf(sys graphSystem) *systemAccess {
	if sys.Exclusive || sys.Accesses == nil {
		return nil
	}
	paths := func(indexes []int) (paths []string) {
		for _, i := range indexes {
			if i >= 0 && i < len(g.Components) {
				paths = append(paths, g.Components[i].Name)
			}
		}
		return paths
	}
	var access systemAccess
	for _, part := range sys.Accesses {
		if part.Access.ReadsInverted || part.Access.WritesInverted {
			return nil
		}
		access.Reads = append(access.Reads, paths(part.Access.Reads)...)
		access.Writes = append(access.Writes, paths(part.Access.Writes)...)
	}
	return &access
}

// describeSystems converts the descriptions of all the game's systems.
func (s *Session) describeSystems(infos []systemInfo) []*journal.System {
	layoutNames := map[string]string{}
	for c, l := range s.layouts {
		layoutNames[s.components[c].path] = l.Name
	}
	componentNames := func(paths []string) (all []string) {
		for _, path := range paths {
			all = append(all, cmp.Or(layoutNames[path], names.RustName(path)))
		}
		slices.Sort(all)
		return slices.Compact(all)
	}

	systems := make([]*journal.System, len(infos))
	for i, name := range systemNames(infos) {
		info := infos[i]
		sys := &journal.System{Name: name, External: true, Schedule: info.Schedule, Builtin: isEnginePath(info.Path)}
		if info.Access != nil {
			isWritten := func(name string) bool { return slices.Contains(sys.Writes, name) }
			sys.Declared = true
			sys.Writes = componentNames(info.Access.Writes)
			sys.Reads = slices.DeleteFunc(componentNames(info.Access.Reads), isWritten)
		}
		systems[i] = sys
	}
	return systems
}

// systemNames gives each system a name of its own. That is its short name, unless a system at
// another path has that too, and then its path. A system of the game keeps a short name that it
// shares only with the engine's. A function that was added twice is numbered from the second on.
func systemNames(infos []systemInfo) []string {
	short := func(path string) string { return names.RustName(strings.ReplaceAll(path, "r#", "")) }
	pathsByName := map[string][]string{}
	for _, info := range infos {
		name := short(info.Path)
		pathsByName[name] = append(pathsByName[name], info.Path)
	}

	// The numbers follow the ids, which do not change when the running order does.
	order := make([]int, len(infos))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(infos[a].ID, infos[b].ID) })

	all := make([]string, len(infos))
	taken := map[string]bool{}
	for _, i := range order {
		path := infos[i].Path
		isRival := func(other string) bool { return other != path && (isEnginePath(path) || !isEnginePath(other)) }
		base := short(path)
		if slices.ContainsFunc(pathsByName[base], isRival) {
			base = path
		}
		all[i] = base
		for n := 2; taken[all[i]]; n++ {
			all[i] = fmt.Sprintf("%s_%d", base, n)
		}
		taken[all[i]] = true
	}
	return all
}

// engineCrates are the crates of Bevy itself, without their prefix. A game's or a library's crate may
// have that prefix too.
var engineCrates = strings.Fields(`a11y animation anti_alias app asset audio camera camera_controller clipboard color
	core_pipeline core_widgets curve dev_tools diagnostic ecs extract feathers gilrs gizmos gizmos_render gltf image input
	input_focus light log material math mesh pbr picking post_process remote render scene shader shape solari sprite
	sprite_render state tasks text time transform ui ui_render ui_widgets window winit world_serialization`)

// isEnginePath reports whether a Rust path, such as a::b or <a::B as c::D>::e, starts in one of Bevy's crates,
// or in its math library.
func isEnginePath(path string) bool {
	crate, _, _ := strings.Cut(strings.TrimLeft(path, "<"), "::")
	name, hasPrefix := strings.CutPrefix(crate, "bevy_")
	return crate == "glam" || (hasPrefix && slices.Contains(engineCrates, name))
}
