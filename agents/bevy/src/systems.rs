//! The game's systems: wrapping them, describing them, and choosing their executors.

use std::collections::{BTreeSet, HashMap, HashSet};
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
use crate::{FrameEnd, GameStart};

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

    /// Reports whether the system can spawn or despawn without using commands.
    pub fn may_spawn(&self) -> bool {
        self.access.get().is_none_or(query::Access::has_write_all)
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
    /// Whether `make_serial` is in effect.
    is_serial: bool,
    /// The paths of the systems that were added too late to be wrapped.
    late_paths: BTreeSet<String>,
    /// How many systems each schedule had when it was last searched for late ones.
    searched_sizes: HashMap<InternedScheduleLabel, usize>,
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

    /// Returns the paths of the systems that were added too late to be wrapped, as far as they are known.
    pub fn find_late(&mut self, world: &World) -> &BTreeSet<String> {
        for (_, schedule) in world.resource::<Schedules>().iter() {
            let label = schedule.label();
            let graph = &schedule.graph().systems;
            let Ok(initialized) = schedule.systems() else {
                continue;
            };
            if !is_wrappable(label)
                || self.searched_sizes.insert(label, graph.len()) == Some(graph.len())
            {
                continue;
            }
            let wrapped_keys: HashSet<_> = self
                .schedules
                .iter()
                .filter(|wrapped| wrapped.label == label)
                .flat_map(|wrapped| &wrapped.slots)
                .map(|slot| slot.key)
                .collect();
            let uninitialized = graph.iter().map(|(key, system, _)| (key, system));
            for (key, system) in initialized.chain(uninitialized) {
                if !wrapped_keys.contains(&key)
                    && system.system_type() != ApplyDeferred.system_type()
                {
                    self.late_paths.insert(system.name().to_string());
                }
            }
        }
        &self.late_paths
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
        if std::mem::replace(&mut self.is_serial, true) {
            return;
        }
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
        if !std::mem::take(&mut self.is_serial) {
            return;
        }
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
/// `frame` has the schedules of a frame, in their order.
pub fn wrap_all(world: &mut World, frame: &[InternedScheduleLabel], debugger: &Debugger) {
    let labels = labels_to_wrap(world, frame);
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

/// Returns the schedules of a frame, in their order.
pub fn frame_schedules(world: &World) -> Vec<InternedScheduleLabel> {
    let mut labels = Vec::new();
    for &label in &world.resource::<MainScheduleOrder>().labels {
        labels.push(label);
        if label == RunFixedMainLoop.intern() {
            labels.extend(&world.resource::<FixedMainScheduleOrder>().labels);
        }
    }
    labels
}

/// Returns the schedules to wrap: those of a frame in their order, and then the others by name.
fn labels_to_wrap(world: &World, frame: &[InternedScheduleLabel]) -> Vec<InternedScheduleLabel> {
    let mut labels = frame.to_vec();
    let all = world
        .resource::<Schedules>()
        .iter()
        .map(|(_, schedule)| schedule.label());
    let mut others: Vec<_> = all.filter(|label| !labels.contains(label)).collect();
    others.sort_by_cached_key(|label| format!("{label:?}"));
    labels.extend(others);
    labels.retain(|&label| is_wrappable(label));
    labels
}

/// Reports whether the systems of a schedule are to be wrapped. `Main` and `FixedMain` only run other
/// schedules, `RemoteLast` must run while the game is held, and the rest are the plugin's own.
fn is_wrappable(label: InternedScheduleLabel) -> bool {
    let left_alone = [
        Main.intern(),
        FixedMain.intern(),
        RemoteLast.intern(),
        GameStart.intern(),
        FrameEnd.intern(),
    ];
    !left_alone.contains(&label)
}
