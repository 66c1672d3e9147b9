// Package interp is the interpreter of ecsctl's command language. It runs in the process that
// holds the world. Clients reach it through package repl, with the messages of package message.
//
// # The path of a command
//
// [Session.Exec] takes each command through five stages, and each stage has a file:
//
//   - stage_parse.go turns the text into statements. It does not look at the world.
//   - stage_check.go compiles one statement against the current schema, which gives an executor.
//   - stage_execute.go runs the executor in a transaction.
//   - stage_record.go adds a committed edit to the client's undo list and edit log.
//   - stage_report.go collects the results, confirmations and warnings for the client.
//
// The whole request is parsed first. The code in stages.go then runs the other stages one
// command at a time, because a command may change the schema that the next one is checked against.
//
// # The main types
//
//   - An interpreter holds what all the clients of one world share, such as breakpoints.
//   - A [Session] holds what belongs to one client, such as its variables and undo list.
//   - A runner executes one request, or the body of one script system.
//   - A compiler checks one statement and builds its executor.
//
// # Adding a command
//
// A command is a row in the table of commands.go. Its parse function reads the arguments and
// returns a checker. The checker compiles them and returns an executor, which a runner calls:
//
//	func parseEcho(p *parser) checker {
//		e := p.Expr()
//		return func(c *compiler) (executor, error) {
//			program, err := c.Value(e, query.NoSelf)
//			if err != nil {
//				return nil, err
//			}
//			return func(r *runner) error {
//				v, err := program.Eval()
//				if err == nil {
//					r.note("%v", v)
//				}
//				return err
//			}, nil
//		}
//	}
//
// Commands are tested through the client API, mostly by the transcripts in repl/testdata.
package interp
