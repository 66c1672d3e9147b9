package target

import (
	"context"
	"slices"
	"strings"

	"github.com/ecsctl/ecsctl/internal/store/capability"
)

// kinds lists every kind of target, in the order in which help, ps and completion show them.
var kinds = []kind{
	servedKind,
	agentKind,
	listenKind,
	bevyKind,
	fileKind,
	recordingKind,
	scriptKind,
	databaseKind,
	demoKind,
	emptyKind,
}

// A kind is one sort of thing that a TARGET can name. Only recognize and open are required.
type kind struct {
	// forms describes each way to write such a target, for help.
	forms []Form
	// recognize says how sure the kind is that name is one of its targets.
	recognize func(ctx context.Context, name string) match
	// open opens a name that the kind has recognised.
	open func(ctx context.Context, name string) (*Target, error)
	// probe finds the games of this kind that are running now.
	probe func(ctx context.Context) ([]Game, error)
	// complete returns the names, or the prefixes of names, that shell completion offers.
	complete func(ctx context.Context) []string
	// suggest returns the target that a mistyped name may have meant, or "".
	suggest func(name string) string
	// profiles has a column of docs/targets.md for each sort of world that is not ecsctl's own.
	profiles []profile
}

// A profile is what one sort of world can usually do.
type profile struct {
	title        string
	capabilities capability.Set
}

// A match ranks the claims of several kinds to one name. The highest wins, and the earlier kind
// wins a tie. For example, a SQLite file called world.ecs opens as a database, not as a script.
type match int

const (
	noMatch match = iota
	// matchFallback takes a name that no other kind wants.
	matchFallback
	// matchExtension is based on a file's name alone.
	matchExtension
	// matchContent is based on what a file holds.
	matchContent
	// matchCertain is based on a scheme or prefix that belongs to the kind.
	matchCertain
)

// matchIf returns m if the condition holds, and noMatch otherwise.
func matchIf(condition bool, m match) match {
	if condition {
		return m
	}
	return noMatch
}

// kindOf returns the kind with the best claim to name. The fallback kind ensures that there is one.
func kindOf(ctx context.Context, name string) *kind {
	var best *kind
	bestMatch := noMatch
	for i := range kinds {
		m := kinds[i].recognize(ctx, name)
		if m == matchCertain {
			return &kinds[i]
		}
		if m > bestMatch {
			best = &kinds[i]
			bestMatch = m
		}
	}
	return best
}

// Open opens a target and runs its script, if it has one, discarding the script's results.
// The empty name opens an empty world. The caller must close the Target.
func Open(ctx context.Context, name string) (*Target, error) {
	t, err := OpenUnbuilt(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := t.Build(ctx, BuildOptions{}); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// OpenUnbuilt is like [Open], but leaves it to the caller to call [Target.Build].
func OpenUnbuilt(ctx context.Context, name string) (*Target, error) {
	return kindOf(ctx, name).open(ctx, name)
}

// Game describes a running game that a probe has found.
type Game struct {
	Name string
	// Target is a name that opens this game and no other.
	Target string
	// PID is the game's process id, or 0 if it is unknown.
	PID int
	// State is a phrase for the user, such as "paused" or "not answering".
	State string
	// HasCounts is true if the game has reported Tick and Entities.
	HasCounts bool
	Tick      int64
	Entities  int
}

// List returns the running games of every kind.
func List(ctx context.Context) ([]Game, error) {
	var all []Game
	for _, k := range kinds {
		if k.probe == nil {
			continue
		}
		games, err := k.probe(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, games...)
	}
	return all, nil
}

// Defaults returns the games that a command may use when it is given no target. If the command can
// ask the user to pick, they are all the running games. Otherwise they are the games of the first kind
// that has any, so that a script which expects a Go game keeps working when a game of another kind runs.
func Defaults(ctx context.Context, canAsk bool) ([]Game, error) {
	if canAsk {
		return List(ctx)
	}
	for _, k := range kinds {
		if k.probe == nil {
			continue
		}
		games, err := k.probe(ctx)
		if err != nil || len(games) > 0 {
			return games, err
		}
	}
	return nil, nil
}

// Complete returns the targets that start with prefix. It leaves file names to the shell.
func Complete(ctx context.Context, prefix string) []string {
	var candidates []string
	for _, k := range kinds {
		if k.complete != nil {
			candidates = append(candidates, k.complete(ctx)...)
		}
	}
	return slices.DeleteFunc(slices.Compact(candidates), func(candidate string) bool {
		return !strings.HasPrefix(candidate, prefix)
	})
}

// Suggest returns the target that the user may have meant by name. It returns "" if it has no
// guess, or if name is already that of a file or a running game.
func Suggest(ctx context.Context, name string) string {
	for _, k := range kinds {
		if k.suggest == nil {
			continue
		}
		meant := k.suggest(name)
		if meant == "" {
			continue
		}
		if exists(name) || IsServed(ctx, name) {
			return ""
		}
		return meant
	}
	return ""
}

// A Form is one way to write a target, as help shows it.
type Form struct {
	Pattern string
	Meaning string
}

// Forms returns every way to write a target.
func Forms() []Form {
	var forms []Form
	for _, k := range kinds {
		forms = append(forms, k.forms...)
	}
	return forms
}
