package interp

import "github.com/ecsctl/ecsctl/internal/core"

// seek moves a recording, which can also reach what its history does not hold, and says where it
// now is. The caller holds the lock.
func (r *runner) seek(move func(core.Seeker) error) error {
	if err := move(r.world.Seeker()); err != nil {
		return err
	}
	return r.view(func() error {
		r.note("paused %s", r.position())
		return nil
	})
}
