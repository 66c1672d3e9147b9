package control

import "github.com/ecsctl/ecsctl/internal/store/journal"

// Install puts a new *world.World on a database. Package world sets it.
var Install func(world any, d journal.Durable)
