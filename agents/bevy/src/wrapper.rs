//! The system that stands in a schedule in place of one of the game's.

use std::any::TypeId;
use std::sync::atomic::Ordering;
use std::sync::{Arc, MutexGuard, PoisonError};

use bevy_ecs::change_detection::{CheckChangeTicks, Tick};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedSystemSet, SystemWithAccess};
use bevy_ecs::system::{RunSystemError, SystemAccess, SystemStateFlags};
use bevy_ecs::world::DeferredWorld;
use bevy_ecs::world::unsafe_world_cell::UnsafeWorldCell;
use bevy_utils::prelude::DebugName;

use crate::debugger::Debugger;
use crate::systems::Slot;

/// Forwards to the game's system. Under a single-threaded executor, it does so through the debugger.
pub struct Wrapper {
    slot: Arc<Slot>,
    debugger: Debugger,
    // Executors ask for these on every run, so they are kept outside the lock.
    system_type: TypeId,
    flags: SystemStateFlags,
}

impl Wrapper {
    pub fn new(slot: Arc<Slot>, debugger: Debugger) -> Self {
        let system_type = lock(&slot).system_type();
        let flags = lock(&slot).flags();
        Self {
            slot,
            debugger,
            system_type,
            flags,
        }
    }
}

/// Locks a system. Bevy can go on after a system has panicked, so a poisoned lock is no error.
fn lock(slot: &Slot) -> MutexGuard<'_, SystemWithAccess> {
    slot.system.lock().unwrap_or_else(PoisonError::into_inner)
}

impl System for Wrapper {
    type In = ();
    type Out = ();

    // Only the single-threaded executor calls this method.
    fn run_without_applying_deferred(
        &mut self,
        (): (),
        world: &mut World,
    ) -> Result<(), RunSystemError> {
        self.slot.ran_serially.store(true, Ordering::Relaxed);
        let run = |world: &mut World| lock(&self.slot).run_without_applying_deferred((), world);
        self.debugger.trace_run(world, &self.slot, run)
    }

    fn apply_deferred(&mut self, world: &mut World) {
        let apply = |world: &mut World| lock(&self.slot).apply_deferred(world);
        if self.has_deferred() {
            self.debugger.trace_commands(world, &self.slot, apply);
        } else {
            apply(world);
        }
    }

    fn initialize(&mut self, world: &mut World) -> SystemAccess {
        let mut system = lock(&self.slot);
        let access = system.initialize(world);
        self.flags = system.flags();
        self.slot
            .access
            .get_or_init(|| access.to_filtered_access_set().combined_access().clone());
        access
    }

    fn run(&mut self, (): (), world: &mut World) -> Result<(), RunSystemError> {
        lock(&self.slot).run((), world)
    }

    unsafe fn run_unsafe(&mut self, (): (), world: UnsafeWorldCell) -> Result<(), RunSystemError> {
        // SAFETY: The wrapper declares the access of the inner system, so the caller's promises hold for it.
        unsafe { lock(&self.slot).run_unsafe((), world) }
    }

    fn name(&self) -> DebugName {
        DebugName::owned(self.slot.path.clone())
    }

    fn system_type(&self) -> TypeId {
        self.system_type
    }

    fn flags(&self) -> SystemStateFlags {
        self.flags
    }

    #[cfg(feature = "hotpatching")]
    fn refresh_hotpatch(&mut self) {
        lock(&self.slot).refresh_hotpatch();
    }

    fn queue_deferred(&mut self, world: DeferredWorld) {
        lock(&self.slot).queue_deferred(world);
    }

    fn check_change_tick(&mut self, check: CheckChangeTicks) {
        lock(&self.slot).check_change_tick(check);
    }

    fn default_system_sets(&self) -> Vec<InternedSystemSet> {
        lock(&self.slot).default_system_sets()
    }

    fn get_last_run(&self) -> Tick {
        lock(&self.slot).get_last_run()
    }

    fn set_last_run(&mut self, last_run: Tick) {
        lock(&self.slot).set_last_run(last_run);
    }
}
