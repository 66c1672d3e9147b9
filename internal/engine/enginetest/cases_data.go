package enginetest

import (
	"bytes"

	"github.com/ecsctl/ecsctl/internal/lang/message"
	"github.com/ecsctl/ecsctl/internal/store/capability"
)

var dataCases = []testCase{
	{"Query", nil, func(c *Client) {
		c.Assert("count(health) == 3 and count(position) == 2 and @c.health.hp == 30")
		c.Shows("select health.hp where health.hp == 20 and position", "20")
		c.Shows("show @b", "health", "position")
	}},
	{"PullsOnlyWhatIsRead", nil, func(c *Client) {
		c.pulls.pulled.Clear()
		c.Assert("@c.health.hp == 30")
		recordsAll := c.capabilities().Can(capability.FullHistory)
		if !c.pulls.has("health") || (c.pulls.has("position") && !recordsAll) {
			c.t.Errorf("pulled health: %t, position: %t", c.pulls.has("health"), c.pulls.has("position"))
		}
	}},
	{"Save", nil, func(c *Client) {
		var file bytes.Buffer
		if err := c.session.Encode(c.t.Context(), &file); err != nil || !bytes.Contains(file.Bytes(), []byte("30")) {
			c.t.Errorf("saved %s, %v", &file, err)
		}
	}},
	{"RefusesWithReasons", nil, func(c *Client) {
		for command, needed := range map[string]capability.Capability{
			"set @c.health.hp = 1": capability.Edit,
			"pause":                capability.Pause,
			"step":                 capability.Step,
			"tick":                 capability.Tick,
			"back":                 capability.Rewind,
			"systems":              capability.ListSystems,
			"disable heal":         capability.SwitchSystems,
		} {
			if reason := c.capabilities().Reason(needed); reason != "" {
				c.Fails(command, reason)
			}
		}
	}},
	{"EditAndUndo", needs(capability.Edit), func(c *Client) {
		c.Exec("set @c.health.hp += 1")
		c.Assert("@c.health.hp == 31")
		c.Exec("add position to @c; remove health from @b")
		c.Assert("count(position) == 3 and count(health) == 2")
		c.Exec("undo; undo; undo")
		c.Assert("count(position) == 2 and @b.health.hp == 20 and @c.health.hp == 30")
	}},
	{"FailedEditChangesNothing", needs(capability.Edit), func(c *Client) {
		c.Fails("atomic { set @c.health.hp = 1; assert false }", "assert")
		c.Assert("@c.health.hp == 30")
	}},
	{"SpawnAndDespawn", needs(capability.Edit, capability.Spawn), func(c *Client) {
		c.Exec("spawn health{hp: 777}")
		c.Assert("count(health.hp == 777) == 1 and count(health) == 4")
		c.Exec("despawn @c")
		c.Assert("count(health.hp == 30) == 0 and count(health) == 3")
		c.Exec("undo")
		c.Assert("@c.health.hp == 30 and count(health) == 4")
	}},
	{"RunTimeComponents", needs(capability.Edit), func(c *Client) {
		c.Exec("define poison {dose: int}; add poison{dose: 2} to @c")
		c.Assert("count(poison.dose == 2 and health.hp == 30) == 1")
		c.Exec("despawn @c")
		c.Assert("count(poison) == 0")
	}},
	{"BackgroundRead", nil, func(c *Client) {
		request := message.Request{Text: "assert @b.health.hp == 20", Background: true}
		if _, err := c.session.Exec(c.t.Context(), request); err != nil {
			c.t.Error(err)
		}
	}},
	{"Close", nil, func(c *Client) {
		if err := c.Driver.Close(); err != nil {
			c.t.Error(err)
		}
		c.Fails("count health", "the connection to the game is lost")
	}},
}
