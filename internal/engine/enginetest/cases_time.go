package enginetest

import (
	"bytes"
	"slices"

	"github.com/ecsctl/ecsctl/internal/store/capability"
	"github.com/ecsctl/ecsctl/internal/store/journal"
)

// The cases that move time start at the end of a tick, and compare with the values there.
const rememberValues = "tick; let hp0 = @a.health.hp; let x0 = @a.position.x"

var timeCases = []testCase{
	{"BreakWhenRunning", needs(capability.Pause), func(c *Client) {
		hp := c.Number("@a.health.hp")
		c.Exec("break when @a.health.hp >= %d; resume; wait 20s", hp+3)
		c.Assert("@a.health.hp >= %d", hp+3)
		c.Shows("why @a.health.hp", c.healer())
	}},
	{"Step", needs(capability.Step, capability.Tick), func(c *Client) {
		c.Exec(rememberValues)
		start := c.Status().Tick
		c.Shows("step", "move", "position.x")
		c.Assert("@a.position.x == x0 + 1 and @a.health.hp == hp0")
		if status := c.Status(); status.Tick != start || !status.MidTick || status.Next != "heal" {
			c.t.Errorf("after a step from tick %d: %+v", start, status)
		}
		c.Shows("step", "heal", "health.hp")
		c.Exec("tick 5")
		c.Assert("@a.position.x == x0 + 6 and @a.health.hp == hp0 + 6")
		if status := c.Status(); status.Tick != start+6 || status.MidTick {
			c.t.Errorf("six ticks after tick %d: %+v", start, status)
		}
		c.Shows("why @a.position.x", "move")
	}},
	{"WhyAfterAFreeRun", needs(capability.Edit, capability.Step, capability.Tick, capability.ExactHistory), func(c *Client) {
		c.Exec("tick; set @a.health.hp = 7000; tick 2; resume")
		c.AwaitTick(c.Status().Tick + 2)
		c.Shows("why @a.health.hp limit 1000", "edit: set", "7000 7001", "7001 7002")
	}},
	{"StepByName", needs(capability.StepByName, capability.Tick), func(c *Client) {
		c.Exec(rememberValues)
		c.Shows("step heal", "health.hp")
		c.Assert("@a.position.x == x0 and @a.health.hp == hp0 + 1")
		c.Shows("step", "move")
	}},
	{"Disable", needs(capability.SwitchSystems, capability.Tick), func(c *Client) {
		c.Exec(rememberValues + "; disable heal; tick 2; enable heal; disable move; tick")
		c.Assert("@a.position.x == x0 + 2 and @a.health.hp == hp0 + 1")
	}},
	{"BreakOnStopsBetweenSystems", needs(capability.ExactHistory, capability.Tick), func(c *Client) {
		c.Exec(rememberValues)
		c.Exec("break on position.x where new == %d; resume", c.Number("x0")+20)
		c.Shows("wait 20s", "System:move")
		c.Assert("@a.position.x == x0 + 20 and @a.health.hp == hp0 + 19")
	}},
	{"BreakBefore", needs(capability.ExactHistory, capability.Tick), func(c *Client) {
		c.Exec(rememberValues + "; break before heal; resume; wait 20s")
		c.Assert("@a.position.x == x0 + 1 and @a.health.hp == hp0")
		c.Exec("resume; wait 20s")
		c.Assert("@a.position.x == x0 + 2 and @a.health.hp == hp0 + 1")
	}},
	{"Back", needs(capability.Rewind, capability.Tick), func(c *Client) {
		c.Exec(rememberValues + "; tick 2; back")
		c.Assert("@a.position.x == x0 + 2 and @a.health.hp == hp0 + 1")
		c.Shows("step", "heal")
		start := c.Status().Tick
		c.Exec("rewind 2")
		c.Assert("@a.position.x == x0 and @a.health.hp == hp0")
		c.Exec("tick")
		c.Assert("@a.position.x == x0 + 1 and @a.health.hp == hp0 + 1")
		if tick := c.Status().Tick; tick != start-1 {
			c.t.Errorf("the tick is %d, want %d", tick, start-1)
		}
	}},
	{"ThePast", needs(capability.ExactHistory, capability.Tick), func(c *Client) {
		c.Exec(rememberValues + "; tick 3")
		c.Exec("at -3 assert @a.position.x == x0 and @a.health.hp == hp0")
		c.Exec("at -1 step 1 assert @a.position.x == x0 + 2 and @a.health.hp == hp0 + 1")
		c.Exec("let rows = trace @a.position.x - x0 since -3")
		c.Assert("map(rows, #.value) == [1, 2, 3] and @a.position.x == x0 + 3")
	}},
	{"ScriptSystems", needs(capability.ScriptSystems, capability.Tick), func(c *Client) {
		c.Exec(rememberValues)
		c.Exec("system first before move { set @b.health.hp = @a.position.x - x0 }")
		c.Exec("system last { set @c.health.hp = @a.health.hp - hp0 }")
		start := c.Status().Tick
		c.Exec("tick 3")
		c.Assert("@b.health.hp == 2 and @c.health.hp == 3 and @a.position.x == x0 + 3")
		c.Exec("break on @c.health.hp where new == 12; resume")
		c.Shows("wait 20s", "System:last")
		c.Assert("@b.health.hp == 11 and @a.position.x == x0 + 12")
		if tick := c.Status().Tick; tick != start+12 {
			c.t.Errorf("the tick is %d, want %d", tick, start+12)
		}
	}},
	{"Subscribe", needs(capability.Tick), func(c *Client) {
		c.Exec("tick")
		var authors []string
		world := c.Driver.World()
		err := world.Do(c.t.Context(), func() error {
			world.Subscribe(func(e *journal.Entry) bool {
				if e.Touched() > 0 {
					authors = append(authors, e.Name)
				}
				return true
			})
			return nil
		})
		c.Exec("tick")
		if err != nil || !slices.Equal(authors, []string{"move", "heal"}) {
			c.t.Errorf("a tick's authors are %q, %v", authors, err)
		}
	}},
	{"Seek", needs(capability.Seek), func(c *Client) {
		saves := map[int64][]byte{}
		for _, tick := range []int64{150, 7, 150, 7} {
			if err := c.seek(tick); err != nil {
				c.t.Fatal(err)
			}
			c.Assert("@a.position.x == %d and @a.health.hp == %d", tick, 10+tick)
			var file bytes.Buffer
			if err := c.session.Encode(c.t.Context(), &file); err != nil {
				c.t.Fatal(err)
			}
			if earlier := saves[tick]; earlier != nil && !bytes.Equal(earlier, file.Bytes()) {
				c.t.Errorf("tick %d was %s, and is now %s", tick, earlier, &file)
			}
			saves[tick] = file.Bytes()
		}
		c.Shows("step", "move")
		if err := c.seek(1 << 40); err == nil {
			c.t.Error("it went to a tick that was never recorded")
		}
		c.Assert("@a.position.x == 8")
	}},
}

// healer returns whom history credits with the work of the system heal.
func (c *Client) healer() string {
	if c.capabilities().Can(capability.ExactHistory) {
		return "heal"
	}
	return "sample"
}
