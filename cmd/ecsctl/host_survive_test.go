//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// send writes to the game's socket, and leaves it open until the test ends.
func (g *hosted) send(text string) net.Conn {
	g.Helper()
	conn, err := net.Dial("unix", g.socket())
	if err != nil {
		g.Fatal(err)
	}
	g.Cleanup(func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, text) // the game may hang up first
	return conn
}

func httpPost(body string) string {
	return fmt.Sprintf("POST / HTTP/1.1\r\nHost: game\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
}

func execPost(text string) string {
	return httpPost(`{"jsonrpc":"2.0","id":1,"method":"exec","params":{"text":` + strconv.Quote(text) + `}}`)
}

func (g *hosted) answers(conn net.Conn, status string) {
	g.Helper()
	if line, err := bufio.NewReaderSize(conn, 16).ReadString('\n'); !strings.Contains(line, status) {
		g.Fatalf("want the status %s, got %q, %v", status, line, err)
	}
}

// eachTrapGame runs a test on a game that serves clients in Frame, and on one that hands over a lock.
func eachTrapGame(t *testing.T, args string, test func(*hosted)) {
	for _, lock := range []string{"-lock=false", "-lock=true"} {
		t.Run(lock[1:], func(t *testing.T) {
			g := startHost(newSandbox(t), "trapgame", append(strings.Fields(args), lock)...)
			test(g)
			g.keepsTicking()
		})
	}
}

// largeReply is 4.5 MB with 5,000 entities, which is far more than a socket holds.
const largeReply = "select health.story"

func TestHostSurvivesAClientKilledDuringALargeReply(t *testing.T) {
	eachTrapGame(t, "-n 5000", func(g *hosted) {
		// The process reads the start of the reply, and then holds the only end of the connection.
		conn := g.send(execPost(largeReply))
		socket, err := conn.(*net.UnixConn).File()
		if err != nil {
			g.Fatal(err)
		}
		reader := exec.Command("sh", "-c", "head -c 100000 && exec sleep 600")
		reader.Stdin = socket
		read, err := reader.StdoutPipe()
		if err != nil {
			g.Fatal(err)
		}
		g.start(reader)
		_, _ = socket.Close(), conn.Close()
		if n, err := io.CopyN(io.Discard, read, 100_000); err != nil {
			g.Fatalf("the reply ended after %d bytes: %v", n, err)
		}
		kill(reader)
		g.keepsTicking()

		// Next, ecsctl itself is killed while it holds a pause and has replies still to read.
		client := g.command("ecsctl", "run", g.name, "--format", "json", "-c", "pause", "-c", largeReply, "-c", largeReply)
		if read, err = client.StdoutPipe(); err != nil {
			g.Fatal(err)
		}
		g.start(client)
		if _, err := io.CopyN(io.Discard, read, 1000); err != nil {
			g.Fatal(err)
		}
		kill(client)
	})
}

func TestHostSurvivesAClientThatNeverReads(t *testing.T) {
	eachTrapGame(t, "-n 5000", func(g *hosted) {
		g.answers(g.send(execPost(largeReply)), "200")
		g.answers(g.send("GET /feed HTTP/1.1\r\nHost: game\r\n\r\n"), "200")
		g.keepsTicking()
		g.expect(g.name, "set health.hp = 3", "changed 5000 entities")
	})
}

func TestHostSurvivesBadRequests(t *testing.T) {
	g := startPlatformer(t)
	for request, status := range map[string]string{
		"\x00\xff\xfe garbage\r\n\r\n":                     "400",
		httpPost("{\"jsonrpc\":\xff"):                      "400",
		httpPost(strings.Repeat("[", 1<<20)):               "400",
		httpPost(strings.Repeat(" ", 17<<20)):              "413",
		"POST / HTTP/1.1\r\n" + strings.Repeat("a", 1<<20): "431",
	} {
		g.answers(g.send(request), status)
	}
	g.send(execPost("despawn where true")[:70]) // the rest never comes
	g.refuses("print "+strings.Repeat("(", 50_000)+"1"+strings.Repeat(")", 50_000), "nest")
	g.expect(g.name, "let none = find transform limit 0; assert len(none) == 0; select tag limit 0; find limit 0")
	g.refuses("set animation.hold = 1 % (animation.hold - animation.hold)", "by zero")
	g.refuses("set animation.hold = animation.hold / 0", "Inf")
	g.expect(g.name, "assert @player.animation.hold == 8")
	g.keepsTicking()
}

func TestHostSurvivesAnEndlessRepeat(t *testing.T) {
	const endless = "repeat 9000000000000000000 { set score.falls += 1 }"
	g := startPlatformer(t)
	g.refuses("atomic { "+endless+" }", "longer than the 1s")
	g.expect(g.name, "assert score.falls < 100")
	g.keepsTicking()

	g.expect(g.name, "system spin { "+endless+" }")
	g.keepsTicking()
	g.expect(g.name, "assert score.falls < 100")

	client := g.start(g.command("ecsctl", "run", g.name, "-c", endless))
	g.await(g.name, "assert score.falls > 100")
	g.keepsTicking()
	_ = client.Process.Signal(os.Interrupt)
	if client.Wait() == nil {
		t.Error("the client succeeded")
	}
	g.keepsTicking()
	g.expect(g.name, "let falls = score.falls; tick 3; resume; assert score.falls - falls < 2")
}

func TestHostSurvivesAPanicInItsGlue(t *testing.T) {
	eachTrapGame(t, "", func(g *hosted) {
		for glue, text := range map[string]string{
			"entities": "repeat 1000 { count }", // it lists them again in the next frame
			"alive":    "set health.hp = 1",
			"spawn":    "spawn health",
			"despawn":  "atomic { set health.hp = 1; despawn @3 }",
		} {
			g.refuses(fmt.Sprintf("set traps.panicIn = %q; %s", glue, text), "panicked: a trap in "+glue)
			g.expect(g.name, "assert count() == 10 && count(health.hp == 10) == 10")
		}
		// In a script system, the glue is called from the game's own loop.
		g.refuses(`pause; system grow { spawn health }; set traps.panicIn = "spawn"; tick 2`, "panicked: a trap in spawn")
		g.expect(g.name, "drop system grow; resume")
	})
}

func TestHostSurvivesAnEditToTheDead(t *testing.T) {
	eachTrapGame(t, "", func(g *hosted) {
		g.expect(g.name, "let victim = @1; set victim.health.hp = 5; set traps.kill = true")
		g.await(g.name, "assert count() == 9")
		g.refuses("set @1.health.hp = 1", "dead")
		g.expect(g.name, "set traps.reuse = true")
		g.await(g.name, "assert count() == 10")
		g.refuses("set victim.health.hp = 1", "dead")
		g.refuses("despawn victim", "dead")
		g.expect(g.name, "assert @1.health.hp == 77")
	})
}

// Here no client sees the gap between the two entities.
func TestHostSurvivesAnEditToAReusedID(t *testing.T) {
	eachTrapGame(t, "-generations", func(g *hosted) {
		g.expect(g.name, "set traps.kill = true, traps.reuse = true, @1v0.health.hp = 5")
		g.keepsTicking()
		g.refuses("set @1v0.health.hp = 1", "dead")
		_, _ = g.try(g.name, "undo") // it may refuse, but must not reach the new entity
		g.expect(g.name, "assert @1v1.health.hp == 77")
	})
}

func TestHostSurvivesEightClientsEditing(t *testing.T) {
	edit := func(g *hosted, text string) {
		var clients sync.WaitGroup
		for range 8 {
			clients.Go(func() {
				if out, err := g.try(g.name, "repeat 20 { "+text+" }"); err != nil {
					g.Errorf("%v\n%s", err, out)
				}
			})
		}
		clients.Wait()
	}
	eachTrapGame(t, "", func(g *hosted) {
		edit(g, "set health.hp += 1 where health.hp > 0; spawn health; despawn spawned")
		g.expect(g.name, "assert count() == 10 && count(health.hp == 170) == 10")
	})
	g := startPlatformer(t)
	edit(g, "set @sign.animation.hold += 1; spawn like @sign; despawn spawned")
	g.expect(g.name, `assert @sign.animation.hold == 168 && count(tag == "sign") == 1`)
	g.keepsTicking()
}
