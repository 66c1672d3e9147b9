//! Traces each system run, each batch of commands and each frame for the client.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemError;
use bevy_time::Time;

use crate::clock::Clock;
use crate::protocol::Event;
use crate::session::Session;
use crate::shadow::Compare;
use crate::systems::{Slot, Systems};

/// A handle to the plugin's state, which the wrappers and the remote methods share.
/// The state is never locked while the game's code runs.
#[derive(Clone, Default)]
pub struct Debugger(Arc<Mutex<State>>);

/// Everything that the plugin knows.
#[derive(Default)]
pub struct State {
    pub systems: Systems,
    pub clock: Clock,
    pub session: Option<Session>,
    /// The number of frames that are complete.
    pub frames: u64,
    /// Whether the game is held. Schedules that run meanwhile are not traced.
    pub is_holding: bool,
}

impl State {
    /// Returns the session, if there is one and the game is running in turn.
    fn tracer(&mut self) -> Option<&mut Session> {
        self.session.as_mut().filter(|_| !self.is_holding)
    }

    /// Ends the session if its lease has run out. Call it only after requests have been served,
    /// because a renewal waits in their queue for as long as the game is busy.
    pub fn expire_session(&mut self) {
        self.session.take_if(|session| session.has_expired());
    }
}

impl Debugger {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `act` on the session that traces the game, if there is one.
    fn with_tracer<T>(&self, act: impl FnOnce(&mut Session) -> T) -> Option<T> {
        self.lock().tracer().map(act)
    }

    /// Gives a system its turn, in which `run` runs it.
    pub fn trace_run(
        &self,
        world: &mut World,
        slot: &Slot,
        run: impl FnOnce(&mut World) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        let may_write = |id| slot.may_write(id);
        let is_disabled = |session: &mut Session| session.plan.disabled.contains(&slot.id);
        match self.with_tracer(is_disabled) {
            None => return run(world),
            Some(true) => return Ok(()),
            Some(false) => {}
        }

        self.with_tracer(|session| session.report_outside(world, may_write));
        if self.hold_if_asked(world, Some(slot.id)) {
            if self.with_tracer(is_disabled) == Some(true) {
                return Ok(());
            }
            self.with_tracer(|session| session.report_outside(world, may_write));
        }

        // A system can run other schedules, in which the game may be held.
        let held_before = self.lock().clock.held();
        let start = Instant::now();
        let result = run(world);
        let took = start
            .elapsed()
            .saturating_sub(self.lock().clock.held() - held_before);

        self.with_tracer(|session| {
            let is_quick = session.plan.quick.contains(&slot.id);
            let compare = if is_quick {
                Compare::Changed
            } else {
                Compare::All
            };
            let changes = session.scan(world, compare, may_write);
            session.push(Event::Run {
                system: slot.id,
                seconds: took.as_secs_f64(),
                changes,
            });
        });
        result
    }

    /// Credits a system with what its commands change, which `apply` applies.
    pub fn trace_commands(&self, world: &mut World, slot: &Slot, apply: impl FnOnce(&mut World)) {
        if self
            .with_tracer(|session| session.report_outside(world, |_| true))
            .is_none()
        {
            return apply(world);
        }
        if self.hold_if_asked(world, None) {
            self.with_tracer(|session| session.report_outside(world, |_| true));
        }
        apply(world);
        self.with_tracer(|session| {
            let changes = session.scan(world, Compare::Changed, |_| true);
            if !changes.is_empty() {
                session.push(Event::Commands {
                    system: slot.id,
                    changes,
                });
            }
        });
    }

    /// Ends a frame. It runs right after the game has served its requests.
    pub fn end_frame(&self, world: &mut World) {
        let mut state = self.lock();
        state.frames += 1;
        state.expire_session();
        if let Some(session) = &mut state.session {
            session.report_outside(world, |_| true);
            let seconds = world
                .get_resource::<Time>()
                .map_or(0.0, Time::delta_secs_f64);
            session.push(Event::Frame { seconds });
            drop(state);
            self.hold_if_asked(world, None);
            state = self.lock();
        }
        if state.session.is_none() {
            state.systems.restore_executors(world);
        }
        state.clock.end_frame(world);
    }
}
