//! The messages that the plugin exchanges with ecsctl.

use std::collections::{BTreeSet, HashSet};

use bevy_ecs::entity::Entity;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::shadow::Compare;

/// The version of the protocol.
pub const VERSION: u32 = 1;

/// A system's number, which is the same for as long as the game runs.
pub type SystemId = usize;

/// The data that a client wants compared.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Watch {
    /// Asks for spawns and despawns.
    pub entities: bool,
    /// Asks for every component and resource.
    pub all: bool,
    /// The type paths of components and resources.
    pub components: HashSet<String>,
}

impl Watch {
    pub fn has(&self, path: &str) -> bool {
        self.all || self.components.contains(path)
    }
}

/// The parameters of `ecsctl.scan`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scan {
    pub watch: Watch,
    /// The data to report in full, as if it had never been reported.
    pub resend: Watch,
    /// Marks a read for the screen. Of a component with many values, only those whose change ticks
    /// have moved are then compared.
    pub background: bool,
}

/// How the game is to run until it is next held.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub watch: Watch,
    /// Holds the game after each change to the watched data, and at the end of each frame.
    pub lockstep: bool,
    /// The systems in front of which the game is held.
    pub before: HashSet<SystemId>,
    /// The systems to skip.
    pub disabled: HashSet<SystemId>,
    /// The systems whose writes are found by change ticks, which is faster than comparing all values.
    pub traced_by_ticks: HashSet<SystemId>,
}

impl Plan {
    /// Returns how the writes of a system are found.
    pub fn compare_for(&self, system: SystemId) -> Compare {
        if self.traced_by_ticks.contains(&system) {
            Compare::Changed
        } else {
            Compare::All
        }
    }
}

/// What differs from the data that was last reported.
#[derive(Default, Serialize)]
pub struct Changes {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spawned: Vec<Entity>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub despawned: Vec<Entity>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<ComponentChanges>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.spawned.is_empty() && self.despawned.is_empty() && self.components.is_empty()
    }
}

/// The changes to one component or resource.
#[derive(Serialize)]
pub struct ComponentChanges {
    pub path: String,
    pub rows: Vec<Row>,
    pub removed: Vec<Entity>,
}

/// One entity's new value of a component.
#[derive(Serialize)]
pub struct Row {
    pub entity: Entity,
    /// The value is absent if it is not reflected, or cannot be serialised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// The `FILE:LINE` of the write, if Bevy tracks it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

/// Something that happened while the game ran.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Event {
    /// A system ran.
    Run {
        system: SystemId,
        seconds: f64,
        #[serde(skip_serializing_if = "Changes::is_empty")]
        changes: Changes,
    },
    /// The commands that a system had queued were applied.
    Commands { system: SystemId, changes: Changes },
    /// Something other than a wrapped system changed the world.
    Outside { changes: Changes },
    /// A frame of this length ended.
    Frame { seconds: f64 },
    /// A system could not run out of turn.
    Refused { reason: String },
    /// A system that ran out of turn returned an error, or panicked.
    Failed { reason: String },
    /// A system or a command failed in a frame that a client had edited, and the game went on.
    Survived { reason: String },
}

impl Event {
    /// Reports whether a client in lockstep must see this event before the game goes on.
    pub fn needs_answer(&self) -> bool {
        match self {
            Event::Run { changes, .. } => !changes.is_empty(),
            _ => true,
        }
    }
}

/// The result of `ecsctl.poll`.
#[derive(Serialize)]
pub struct Progress {
    pub events: Vec<Event>,
    pub held: bool,
    /// The system in front of which the game is held, if there is one.
    pub next: Option<SystemId>,
    /// The number of frames that are complete.
    pub frames: u64,
    /// All systems in running order, if anything about them has changed.
    pub systems: Option<Vec<SystemInfo>>,
    /// The paths of the systems that were added too late to be wrapped.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub late_systems: BTreeSet<String>,
}

/// The description of a system.
#[derive(Serialize)]
pub struct SystemInfo {
    pub id: SystemId,
    pub path: String,
    pub schedule: String,
    /// The access is absent if it is unbounded, or if the system's schedule has never run.
    pub access: Option<Access>,
}

/// The type paths of what a system reads and writes.
#[derive(Serialize)]
pub struct Access {
    pub reads: Vec<String>,
    pub writes: Vec<String>,
}
