//! What the plugin remembers about its one client.

use std::time::{Duration, Instant};

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;

use crate::edits;
use crate::protocol::{Changes, Event, Plan, SystemId};
use crate::shadow::{Compare, Shadow};
use crate::systems::Slot;

/// How long a session lasts after the client's last request.
const LEASE: Duration = Duration::from_secs(5);

/// How many frames the game may run ahead of a client that is slow to fetch their events.
const MAX_UNREAD_FRAMES: usize = 8;

/// Whether the game runs.
#[derive(Clone, Copy, PartialEq)]
pub enum RunState {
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

/// The part of the watched data that a scan looks at.
#[derive(Clone, Copy)]
pub enum Scope<'s> {
    Everything,
    /// What a system can change without using commands.
    WritableBy(&'s Slot),
}

impl Scope<'_> {
    fn has_component(self, id: ComponentId) -> bool {
        match self {
            Scope::Everything => true,
            Scope::WritableBy(slot) => slot.may_write(id),
        }
    }

    fn has_entities(self) -> bool {
        match self {
            Scope::Everything => true,
            Scope::WritableBy(slot) => slot.may_spawn(),
        }
    }
}

/// One client's control of the game.
pub struct Session {
    pub id: u64,
    pub run_state: RunState,
    pub plan: Plan,
    pub shadow: Shadow,
    /// How many systems were initialised when they were last described to the client.
    pub described: Option<usize>,
    /// The components that the plan watches.
    watched: Vec<ComponentId>,
    /// How many components were registered when `watched` was found.
    known_components: usize,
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
            run_state: RunState::Stopping,
            plan: Plan::default(),
            shadow: Shadow::default(),
            described: None,
            watched: Vec::new(),
            known_components: 0,
            renewed_at: Instant::now(),
            events: Vec::new(),
            unread_frames: 0,
            needs_answer: false,
        }
    }

    pub fn set_plan(&mut self, plan: Plan) {
        self.plan = plan;
        self.known_components = 0;
    }

    pub fn renew(&mut self) {
        self.renewed_at = Instant::now();
    }

    pub fn has_expired(&self) -> bool {
        self.renewed_at.elapsed() > LEASE
    }

    /// Queues an event for the client, after any errors that an edit has caused.
    pub fn push(&mut self, event: Event) {
        let errors = edits::take_errors().into_iter();
        self.events
            .extend(errors.map(|reason| Event::Survived { reason }));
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
        self.run_state = RunState::Running;
        self.needs_answer = false;
    }

    /// Reports whether the game must wait here, in front of the system `next` if there is one.
    pub fn must_hold(&self, next: Option<SystemId>) -> bool {
        self.run_state == RunState::Stopping
            || (self.plan.lockstep && self.needs_answer)
            || self.unread_frames >= MAX_UNREAD_FRAMES
            || next.is_some_and(|system| self.plan.before.contains(&system))
    }

    /// Returns the changes to the watched data within a scope.
    pub fn scan(&mut self, world: &mut World, scope: Scope, compare: Compare) -> Changes {
        let registered = world.components().num_registered();
        if self.known_components != registered {
            self.watched = self.shadow.components_in(world, &self.plan.watch);
            self.known_components = registered;
        }
        let in_scope = self
            .watched
            .iter()
            .copied()
            .filter(|&id| scope.has_component(id));
        let mut changes = self.shadow.scan_components(world, in_scope, compare);
        if self.plan.watch.entities && scope.has_entities() {
            self.shadow.scan_entities(world, &mut changes);
        }
        changes
    }

    /// Reports the changes that no system has been credited with, so that the next one is not.
    pub fn report_outside(&mut self, world: &mut World, scope: Scope, compare: Compare) {
        let mut changes = self.scan(world, scope, compare);
        if changes.is_empty() {
            return;
        }
        if self.plan.watch.entities && !scope.has_entities() {
            // The rows may be those of entities that an unwrapped system has spawned.
            self.shadow.scan_entities(world, &mut changes);
        }
        self.push(Event::Outside { changes });
    }
}
