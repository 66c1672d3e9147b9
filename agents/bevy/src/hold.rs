//! Holds the game in the middle of a frame, and serves the client's requests meanwhile.

use std::sync::TryLockError;
use std::time::{Duration, Instant};

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemError;
use bevy_remote::{BrpReceiver, RemoteLast};

use crate::debugger::Debugger;
use crate::edits;
use crate::protocol::{Event, SystemId};
use crate::session::{RunState, Scope};
use crate::shadow::Compare;

/// The shortest and the longest sleep between two looks at the queue of requests.
const MIN_SLEEP: Duration = Duration::from_micros(50);
const MAX_SLEEP: Duration = Duration::from_millis(2);

/// A sleep is this many times shorter than the silence before it.
const SILENCE_PER_SLEEP: u32 = 8;

impl Debugger {
    /// Holds the game if the session wants that here, and reports whether it did. `next` is the
    /// system that is about to run. The hold lasts until the client resumes, leaves or loses its lease.
    pub fn hold_if_asked(&self, world: &mut World, next: Option<SystemId>) -> bool {
        let mut state = self.lock();
        if state.is_holding() {
            return false; // The client is running this schedule out of turn.
        }
        let Some(session) = state
            .session
            .as_mut()
            .filter(|session| session.must_hold(next))
        else {
            return false;
        };
        if !world.resource::<Schedules>().contains(RemoteLast) {
            return false; // A remote method is running this schedule, so no request could be served.
        }
        session.run_state = RunState::Held { next };
        let start = Instant::now();
        state.held_since = Some(start);
        drop(state);

        self.serve_until_resumed(world, next);
        let mut state = self.lock();
        state.held_since = None;
        state.clock.add_hold(world, start.elapsed());
        true
    }

    fn serve_until_resumed(&self, world: &mut World, next: Option<SystemId>) {
        let mut last_request = Instant::now();
        loop {
            if world
                .get_resource::<BrpReceiver>()
                .is_some_and(|requests| !requests.is_empty())
            {
                world.run_schedule(RemoteLast);
                last_request = Instant::now();
            } else {
                self.lock().expire_session();
                std::thread::sleep(
                    (last_request.elapsed() / SILENCE_PER_SLEEP).clamp(MIN_SLEEP, MAX_SLEEP),
                );
            }

            let run_state = self
                .lock()
                .session
                .as_ref()
                .map(|session| session.run_state);
            match run_state {
                Some(RunState::Held { .. }) => continue,
                Some(RunState::OutOfTurn { system }) => {
                    let events = self.run_out_of_turn(world, system);
                    if let Some(session) = &mut self.lock().session {
                        events.into_iter().for_each(|event| session.push(event));
                        session.run_state = RunState::Held { next };
                    }
                }
                _ => return,
            }
        }
    }

    /// Runs a system and applies its commands, and returns the events that describe that.
    fn run_out_of_turn(&self, world: &mut World, id: SystemId) -> Vec<Event> {
        let refuse = |reason: &str| {
            vec![Event::Refused {
                reason: reason.to_owned(),
            }]
        };
        let slot = self.lock().systems.get(id);
        let Some(slot) = slot.filter(|slot| slot.access.get().is_some()) else {
            return refuse("its schedule has never run, so Bevy has not initialised it");
        };
        let mut system = match slot.system.try_lock() {
            Ok(system) => system,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return refuse("the game is paused inside it"),
        };

        let mut state = self.lock();
        state.edits.note_edit(world);
        if let Some(session) = &mut state.session {
            session.report_outside(world, Scope::Everything, Compare::All);
        }
        drop(state);

        let start = Instant::now();
        let failure = edits::catch_failure(|| system.run((), world));
        let seconds = start.elapsed().as_secs_f64();

        let mut events = Vec::new();
        match failure {
            None => {}
            Some(RunSystemError::Skipped(reason)) => {
                return refuse(&format!("Bevy skips it: {}", edits::first_line(&reason)));
            }
            Some(RunSystemError::Failed(error)) => events.push(Event::Failed {
                reason: edits::first_line(&error),
            }),
        }
        if let Some(session) = &mut self.lock().session {
            let changes = session.scan(world, Scope::Everything, Compare::All);
            events.push(Event::Run {
                system: id,
                seconds,
                changes,
            });
        }
        events
    }
}
