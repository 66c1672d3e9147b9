package target

import "context"

// emptyKind is the empty world that a command works on when it is given no target.
var emptyKind = kind{
	recognize: func(_ context.Context, name string) match {
		return matchIf(name == "", matchCertain)
	},
	open: func(context.Context, string) (*Target, error) {
		return newLocal("", newWorld()), nil
	},
}
