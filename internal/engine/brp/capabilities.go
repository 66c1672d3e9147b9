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
}

// Capabilities returns the capabilities of a game with the given features.
func Capabilities(game Features) capability.Set {
	const noSystemControl = "Bevy's protocol cannot run, stop or switch a game's systems"
	s := capability.Game()
	s.Deny("it lives in ecsctl until you leave, and the game does not see it", capability.ShareComponents)
	s.Deny("its systems still run each frame, with a time step of zero", capability.StopSystems)
	s.Deny("a Bevy game's tick is its own, so script systems cannot join it", capability.ScriptSystems)
	s.Deny(noSystemControl+"; pause and resume act on its virtual time", capability.Tick)
	s.Deny(noSystemControl+", so they are not listed", capability.ListSystems)
	s.Deny(noSystemControl, capability.SwitchSystems)
	s.Deny("a Bevy game is only sampled, so its past cannot be restored; undo takes back your own edits",
		capability.Rewind)
	s.Deny("a Bevy game sets its own frame rate; to slow its virtual time, set Time_Virtual.context.relative_speed",
		capability.SetRate)
	if !game.StepMethod {
		s.Deny(noSystemControl+", and this game has added no method named step or step_system",
			capability.Step, capability.StepByName)
	}
	if !game.VirtualTime {
		s.Deny("this Bevy game has no virtual time to pause", capability.Pause)
	}
	return capability.Sampled(s)
}
