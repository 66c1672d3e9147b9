package host_test

import (
	"reflect"

	"github.com/ecsctl/ecsctl/world/host"
)

// spy reports each call to a World.
type spy struct {
	w      host.World
	called func(method string)
}

func (s spy) Types() []reflect.Type {
	s.called("Types")
	return s.w.Types()
}
func (s spy) Entities(yield func(uint64) bool) {
	s.called("Entities")
	s.w.Entities(yield)
}
func (s spy) Alive(id uint64) bool {
	s.called("Alive")
	return s.w.Alive(id)
}
func (s spy) Get(id uint64, c int) any {
	s.called("Get")
	return s.w.Get(id, c)
}
func (s spy) Set(id uint64, c int, p any) error {
	s.called("Set")
	return s.w.Set(id, c, p)
}
func (s spy) Remove(id uint64, c int) error {
	s.called("Remove")
	return s.w.Remove(id, c)
}
func (s spy) Spawn() (uint64, error) {
	s.called("Spawn")
	return s.w.Spawn()
}
func (s spy) Despawn(id uint64) error {
	s.called("Despawn")
	return s.w.Despawn(id)
}
