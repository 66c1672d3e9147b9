package brp

import "github.com/ecsctl/ecsctl/internal/store/capability"

// PausedClock is what a pause stops.
const PausedClock = "the game's virtual time"

// Features says which optional parts a game has.
type Features struct {
	// VirtualTime is set if the game has the resource Time<Virtual>.
	VirtualTime bool
	// StepMethod is set if the game has added a method that runs a system.
	StepMethod bool
	// ScheduleGraph is set if the game can describe its schedules, as Bevy can from 0.19 on.
	ScheduleGraph bool
	// PluginRefusal is set if the game has ecsctl's plugin, and says why that is not in use.
	PluginRefusal string
}

// Capabilities returns the capabilities of a game with the given features, whose plugin is not in use.
func Capabilities(game Features) capability.Set {
	needsPlugin := "this needs ecsctl's plugin for Bevy 0.20: depend on the crate in agents/bevy, " +
		"and call app.add_plugins(bevy_ecsctl::EcsctlPlugin)"
	stillRunning := "its systems still run each frame, with a time step of zero"
	if game.PluginRefusal != "" {
		stillRunning += ", unless the ecsctl that has the plugin holds them"
		needsPlugin = "this needs the game's ecsctl plugin, but " + game.PluginRefusal
	}

	s := anyGame()
	s.Deny(stillRunning, capability.StopSystems)
	s.Deny(needsPlugin, capability.Tick, capability.SwitchSystems)
	s.Deny("a Bevy game is only sampled, so its past cannot be restored; undo takes back your own edits",
		capability.Rewind)
	if !game.StepMethod {
		s.Deny(needsPlugin, capability.Step, capability.StepByName)
	}
	if !game.VirtualTime {
		s.Deny("this Bevy game has no virtual time to pause", capability.Pause)
	}
	s = capability.Sampled(s)
	s[capability.ListSystems] = ""
	if !game.ScheduleGraph {
		s.Deny("Bevy lists its systems only from version 0.19 on", capability.ListSystems)
	}
	return s
}

// PluginCapabilities returns the capabilities of a [PluginSession].
func PluginCapabilities() capability.Set {
	s := anyGame()
	s[capability.DeclaredAccess] = ""
	s.Deny("a Bevy game cannot go back, because its locals, messages, assets and entity ids cannot be restored; "+
		"at shows its past, and undo takes back your own edits", capability.Rewind)
	return s
}

// anyGame returns the most that a Bevy game can do.
func anyGame() capability.Set {
	s := capability.Game()
	s.Deny("it lives in ecsctl until you leave, and the game does not see it", capability.ShareComponents)
	s.Deny("a Bevy game's tick is its own, so script systems cannot join it", capability.ScriptSystems)
	s.Deny("a Bevy game sets its own frame rate; to slow its virtual time, set Time_Virtual.context.relative_speed",
		capability.SetRate)
	return s
}
