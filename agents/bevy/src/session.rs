//! What the plugin remembers about its one client.

use std::time::{Duration, Instant};

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;

use crate::protocol::{Changes, Event, Plan, SystemId};
use crate::shadow::{Compare, Shadow};

/// How long a session lasts after the client's last request.
const LEASE: Duration = Duration::from_secs(5);

/// How many frames the game may run ahead of a client that is slow to fetch their events.
const MAX_UNREAD_FRAMES: usize = 8;

/// Whether the game runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Running,
    /// The game runs to the next point at which it can be held.
    Stopping,
    /// The game waits in front of a system, or of something else if `next` is `None`.
    Held {
        next: Option<SystemId>,
    },
    /// The game is held, and is to run this system out of turn.
    OutOfTurn {
        system: SystemId,
    },
}

/// One client's control of the game.
pub struct Session {
    pub id: u64,
    pub motion: Motion,
    pub plan: Plan,
    pub shadow: Shadow,
    /// How many systems were initialised when they were last described to the client.
    pub described: Option<usize>,
    renewed_at: Instant,
    events: Vec<Event>,
    unread_frames: usize,
    needs_answer: bool,
}

impl Session {
    /// Returns a session that holds the game as soon as it can.
    pub fn new(id: u64) -> Self {
        Self {
            id,
            motion: Motion::Stopping,
            plan: Plan::default(),
            shadow: Shadow::default(),
            described: None,
            renewed_at: Instant::now(),
            events: Vec::new(),
            unread_frames: 0,
            needs_answer: false,
        }
    }

    pub fn renew(&mut self) {
        self.renewed_at = Instant::now();
    }

    pub fn has_expired(&self) -> bool {
        self.renewed_at.elapsed() > LEASE
    }

    /// Queues an event for the client.
    pub fn push(&mut self, event: Event) {
        self.needs_answer |= event.needs_answer();
        if matches!(event, Event::Frame { .. }) {
            self.unread_frames += 1;
        }
        self.events.push(event);
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.unread_frames = 0;
        std::mem::take(&mut self.events)
    }

    /// Lets the game go on from a hold.
    pub fn resume(&mut self) {
        self.motion = Motion::Running;
        self.needs_answer = false;
    }

    /// Reports whether the game must wait here, in front of the system `next` if there is one.
    pub fn must_hold(&self, next: Option<SystemId>) -> bool {
        self.motion == Motion::Stopping
            || (self.plan.lockstep && self.needs_answer)
            || self.unread_frames >= MAX_UNREAD_FRAMES
            || next.is_some_and(|system| self.plan.before.contains(&system))
    }

    /// Returns the changes to the watched components that `in_scope` accepts.
    pub fn scan(
        &mut self,
        world: &mut World,
        compare: Compare,
        in_scope: impl Fn(ComponentId) -> bool,
    ) -> Changes {
        self.shadow.scan(world, &self.plan.watch, |id, _| {
            in_scope(id).then_some(compare)
        })
    }

    /// Reports the changes that no system has been credited with, so that the next one is not.
    pub fn report_outside(&mut self, world: &mut World, in_scope: impl Fn(ComponentId) -> bool) {
        let changes = self.scan(world, Compare::Changed, in_scope);
        if !changes.is_empty() {
            self.push(Event::Outside { changes });
        }
    }
}
