//! The game's systems: wrapping them, describing them, and choosing their executors.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use bevy_app::{FixedMain, FixedMainScheduleOrder, Main, MainScheduleOrder, RunFixedMainLoop};
use bevy_ecs::component::ComponentId;
use bevy_ecs::error::ErrorHandler;
use bevy_ecs::prelude::*;
use bevy_ecs::query;
use bevy_ecs::schedule::{
    ApplyDeferred, FixedBitSet, InternedScheduleLabel, ScheduleLabel, SingleThreadedExecutor,
    SystemExecutor, SystemKey, SystemSchedule, SystemWithAccess, default_executor,
};
use bevy_remote::RemoteLast;

use crate::debugger::Debugger;
use crate::protocol::{Access, SystemId, SystemInfo};
use crate::storage;
use crate::wrapper::Wrapper;

/// One of the game's systems, which its wrapper shares with the debugger.
pub struct Slot {
    pub id: SystemId,
    pub path: String,
    /// The game's own system. It is locked while it runs.
    pub system: Mutex<SystemWithAccess>,
    /// What the system reads and writes. It is set when the system's schedule first runs.
    pub access: OnceLock<query::Access>,
    /// Whether the system has been run by a single-threaded executor.
    pub ran_serially: AtomicBool,
    key: SystemKey,
}

impl Slot {
    /// Reports whether the system can write a component without using commands.
    pub fn may_write(&self, id: ComponentId) -> bool {
        self.access.get().is_none_or(|access| access.has_write(id))
    }

    fn describe_access(&self, world: &World) -> Option<Access> {
        let access = self.access.get()?;
        let registry = world.resource::<AppTypeRegistry>().read();
        let path = |id| storage::type_path(world, &registry, id);
        let used = access.reads().as_finite_set()?;
        Some(Access {
            reads: used
                .iter()
                .filter(|&id| !access.has_write(id))
                .map(path)
                .collect(),
            writes: used
                .iter()
                .filter(|&id| access.has_write(id))
                .map(path)
                .collect(),
        })
    }
}

/// A schedule whose systems are wrapped.
struct WrappedSchedule {
    label: InternedScheduleLabel,
    /// The systems, in running order once that is known.
    slots: Vec<Arc<Slot>>,
    /// Whether its executor has been replaced for a client.
    is_made_serial: bool,
}

/// All wrapped systems.
#[derive(Default)]
pub struct Systems {
    /// The schedules of a frame come first, in their order.
    schedules: Vec<WrappedSchedule>,
}

impl Systems {
    fn slots(&self) -> impl Iterator<Item = &Arc<Slot>> {
        self.schedules.iter().flat_map(|schedule| &schedule.slots)
    }

    pub fn get(&self, id: SystemId) -> Option<Arc<Slot>> {
        self.slots().find(|slot| slot.id == id).cloned()
    }

    /// Counts the systems whose access is known. The description changes only when this does.
    pub fn count_initialized(&self) -> usize {
        self.slots()
            .filter(|slot| slot.access.get().is_some())
            .count()
    }

    /// Describes every system, in running order as far as that is known.
    pub fn describe(&mut self, world: &World) -> Vec<SystemInfo> {
        self.sort(world);
        let mut all = Vec::new();
        for schedule in &self.schedules {
            all.extend(schedule.slots.iter().map(|slot| SystemInfo {
                id: slot.id,
                path: slot.path.clone(),
                schedule: format!("{:?}", schedule.label),
                access: slot.describe_access(world),
            }));
        }
        all
    }

    /// Puts the systems of each schedule in running order, unless it is running or has never run.
    fn sort(&mut self, world: &World) {
        let schedules = world.resource::<Schedules>();
        for wrapped in &mut self.schedules {
            if let Some(Ok(systems)) = schedules.get(wrapped.label).map(Schedule::systems) {
                let positions: HashMap<_, _> = systems.map(|(key, _)| key).zip(0..).collect();
                wrapped.slots.sort_by_key(|slot| positions.get(&slot.key));
            }
        }
    }

    /// Gives every schedule a single-threaded executor, unless it is known to have one.
    pub fn make_serial(&mut self, world: &mut World) {
        self.sort(world); // A schedule with a new executor does not tell its order.
        let mut schedules = world.resource_mut::<Schedules>();
        for wrapped in &mut self.schedules {
            let is_serial = wrapped
                .slots
                .iter()
                .any(|slot| slot.ran_serially.load(Ordering::Relaxed));
            if !is_serial && let Some(schedule) = schedules.get_mut(wrapped.label) {
                schedule.set_executor(SingleThreadedExecutor::new());
                wrapped.is_made_serial = true;
            }
        }
    }

    /// Reverts `make_serial`. Bevy does not hand back a replaced executor, so this makes new ones.
    pub fn restore_executors(&mut self, world: &mut World) {
        let mut schedules = world.resource_mut::<Schedules>();
        for wrapped in &mut self.schedules {
            if std::mem::take(&mut wrapped.is_made_serial)
                && let Some(schedule) = schedules.get_mut(wrapped.label)
            {
                schedule.set_executor(DefaultExecutor(default_executor()));
                for slot in &wrapped.slots {
                    slot.ran_serially.store(false, Ordering::Relaxed);
                }
            }
        }
    }
}

/// Lets a schedule take the boxed executor that Bevy chooses for the game's features and platform.
struct DefaultExecutor(Box<dyn SystemExecutor>);

impl SystemExecutor for DefaultExecutor {
    fn init(&mut self, schedule: &SystemSchedule) {
        self.0.init(schedule);
    }

    fn run(
        &mut self,
        schedule: &mut SystemSchedule,
        world: &mut World,
        skip: Option<&FixedBitSet>,
        on_error: ErrorHandler,
    ) {
        self.0.run(schedule, world, skip, on_error);
    }

    fn set_apply_final_deferred(&mut self, apply: bool) {
        self.0.set_apply_final_deferred(apply);
    }
}

/// Replaces each system that has not run yet with a wrapper that owns it.
pub fn wrap_all(world: &mut World, debugger: &Debugger) {
    let labels = labels_in_order(world);
    let mut schedules = world.resource_mut::<Schedules>();
    let mut systems = Systems::default();
    let mut ids = 0..;
    for label in labels {
        let Some(schedule) = schedules.get_mut(label) else {
            continue;
        };
        let graph = &mut schedule.graph_mut().systems;
        let keys: Vec<_> = graph
            .iter()
            .filter(|(_, system, _)| system.system_type() != ApplyDeferred.system_type())
            .map(|(key, ..)| key)
            .collect();

        let mut slots = Vec::new();
        for (key, id) in keys.into_iter().zip(&mut ids) {
            let entry = &mut graph[key];
            let original = std::mem::replace(entry, SystemWithAccess::new(Box::new(ApplyDeferred)));
            let slot = Arc::new(Slot {
                id,
                path: original.name().to_string(),
                system: Mutex::new(original),
                access: OnceLock::new(),
                ran_serially: AtomicBool::new(false),
                key,
            });
            *entry = SystemWithAccess::new(Box::new(Wrapper::new(slot.clone(), debugger.clone())));
            slots.push(slot);
        }
        if !slots.is_empty() {
            systems.schedules.push(WrappedSchedule {
                label,
                slots,
                is_made_serial: false,
            });
        }
    }
    debugger.lock().systems = systems;
}

/// Returns the schedules to wrap: those of a frame in their order, and then the others by name.
fn labels_in_order(world: &World) -> Vec<InternedScheduleLabel> {
    let mut labels = Vec::new();
    for &label in &world.resource::<MainScheduleOrder>().labels {
        labels.push(label);
        if label == RunFixedMainLoop.intern() {
            labels.extend(&world.resource::<FixedMainScheduleOrder>().labels);
        }
    }
    let all = world
        .resource::<Schedules>()
        .iter()
        .map(|(_, schedule)| schedule.label());
    let mut others: Vec<_> = all.filter(|label| !labels.contains(label)).collect();
    others.sort_by_cached_key(|label| format!("{label:?}"));
    labels.extend(others);

    // The first two only run other schedules, and the third must run while the game is held.
    let unwrapped = [Main.intern(), FixedMain.intern(), RemoteLast.intern()];
    labels.retain(|label| !unwrapped.contains(label));
    labels
}
