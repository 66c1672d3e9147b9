//! Traces each system run, each batch of commands and each frame for the client.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use bevy_ecs::error::ErrorContext;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemError;
use bevy_time::Time;
use bevy_utils::prelude::DebugName;

use crate::clock::Clock;
use crate::edits::{self, Edits};
use crate::protocol::Event;
use crate::session::{Scope, Session};
use crate::shadow::Compare;
use crate::systems::{Slot, Systems};

/// A handle to the plugin's state, which the wrappers and the remote methods share.
/// The state is never locked while the game's code runs.
#[derive(Clone, Default)]
pub struct Debugger {
    state: Arc<Mutex<State>>,
    /// Whether the frame began with a client. It spares the wrappers the lock while there is none.
    is_attached: Arc<AtomicBool>,
}

/// Everything that the plugin knows.
#[derive(Default)]
pub struct State {
    pub systems: Systems,
    pub clock: Clock,
    pub edits: Edits,
    pub session: Option<Session>,
    /// The number of frames that are complete.
    pub frames: u64,
    /// When the present hold began, if the game is held.
    pub held_since: Option<Instant>,
}

impl State {
    pub fn is_holding(&self) -> bool {
        self.held_since.is_some()
    }

    /// Ends the session if its lease has run out. Call it only after requests have been served,
    /// because a renewal waits in their queue for as long as the game is busy.
    pub fn expire_session(&mut self) {
        self.session.take_if(|session| session.has_expired());
    }
}

impl Debugger {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `act` on the session, if there is one. Schedules that run during a hold are not traced,
    /// so it does nothing then.
    fn with_session<T>(&self, act: impl FnOnce(&mut Session) -> T) -> Option<T> {
        let mut state = self.lock();
        if state.is_holding() {
            return None;
        }
        state.session.as_mut().map(act)
    }

    /// Gives a system its turn, in which `run` runs it.
    pub fn trace_run(
        &self,
        world: &mut World,
        slot: &Slot,
        run: impl FnOnce(&mut World) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        if !self.is_attached.load(Ordering::Relaxed) {
            return run(world);
        }
        let is_disabled =
            || self.with_session(|session| session.plan.disabled.contains(&slot.id)) == Some(true);
        if is_disabled() {
            return Ok(());
        }

        // Both scans compare in the same way. Otherwise the second would find earlier writes that the
        // first had missed, and blame this system for them.
        let scope = Scope::WritableBy(slot);
        self.with_session(|session| {
            session.report_outside(world, scope, session.plan.compare_for(slot.id))
        });
        if self.hold_if_asked(world, Some(slot.id)) {
            if is_disabled() {
                return Ok(());
            }
            self.with_session(|session| session.report_outside(world, scope, Compare::Changed));
        }

        // A system can run other schedules, in which the game may be held.
        let held_before = self.lock().clock.held();
        let start = Instant::now();
        let result = self.run_guarded(world, slot, run);
        let took = start
            .elapsed()
            .saturating_sub(self.lock().clock.held() - held_before);

        self.with_session(|session| {
            let changes = session.scan(world, scope, session.plan.compare_for(slot.id));
            session.push(Event::Run {
                system: slot.id,
                seconds: took.as_secs_f64(),
                changes,
            });
        });
        result
    }

    /// Runs a system, and only reports its failure if the frame has been edited. The executor cannot be
    /// left to do that, because it keeps the error handler with which its schedule started.
    fn run_guarded(
        &self,
        world: &mut World,
        slot: &Slot,
        run: impl FnOnce(&mut World) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        if !self.lock().edits.is_frame_edited() {
            return run(world);
        }
        if let Some(RunSystemError::Failed(error)) = edits::catch_failure(|| run(world)) {
            let context = ErrorContext::System {
                name: DebugName::owned(slot.path.clone()),
                last_run: world.change_tick(),
            };
            edits::report_error(error, context);
        }
        Ok(())
    }

    /// Credits a system with what its commands change, which `apply` applies.
    pub fn trace_commands(&self, world: &mut World, slot: &Slot, apply: impl FnOnce(&mut World)) {
        if !self.is_attached.load(Ordering::Relaxed) {
            return apply(world);
        }
        self.with_session(|session| {
            session.report_outside(world, Scope::Everything, Compare::Changed)
        });
        if self.hold_if_asked(world, None) {
            self.with_session(|session| {
                session.report_outside(world, Scope::Everything, Compare::Changed)
            });
        }
        apply(world);
        self.with_session(|session| {
            let changes = session.scan(world, Scope::Everything, Compare::Changed);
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
            session.report_outside(world, Scope::Everything, Compare::AllIfFew);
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
        self.is_attached
            .store(state.session.is_some(), Ordering::Relaxed);
        state.edits.end_frame(world);
        state.clock.end_frame(world);
    }
}
