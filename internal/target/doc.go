// Package target turns the TARGET argument of the command line into a world that commands can
// run on. It sits between cmd/ecsctl, which only parses flags and prints, and the packages that
// load, dial or host worlds.
//
// [Open] finds the kind of target that a name is for, and returns a [Target]. Callers ask the
// Target's [Capabilities] what it can do, and never which kind it is. [List], [Complete],
// [Suggest] and [Forms] ask every kind in turn, for `ecsctl ps`, shell completion, error advice
// and help.
//
// # Adding a kind of target
//
// Write a file kind_NAME.go that declares a kind, and add one line to the list in registry.go.
// If the world lives in this process, the kind's open function returns newLocal's Target, as in
// kind_file.go. If the world lives in another process, the kind implements source and returns
// newGame's Target, as in kind_bevy.go.
package target
