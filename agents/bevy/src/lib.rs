//! Lets ecsctl pause a Bevy game, step its systems and trace what they change.
//!
//! A game adds [`EcsctlPlugin`] beside Bevy's `RemotePlugin` and `RemoteHttpPlugin`.
//!
//! The plugin wraps every system before it first runs. With no client, a wrapper only forwards.
//! While a client lets the game run, the schedules run on one thread, so each wrapper has the whole world.
//! It reports what its system changed, and can hold the game in front of that system.

mod clock;
mod debugger;
mod edits;
mod hold;
mod methods;
mod protocol;
mod session;
mod shadow;
mod storage;
mod systems;
mod wrapper;

use bevy_app::{App, MainScheduleOrder, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy_remote::{RemoteLast, RemotePlugin};

use crate::debugger::Debugger;

/// The plugin that ecsctl looks for when it attaches. The game must also add `RemotePlugin`.
#[derive(Default)]
pub struct EcsctlPlugin;

/// The schedule that runs before all of the game's.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct GameStart;

/// The last schedule of a frame. No schedule of the game is running then.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct FrameEnd;

impl Plugin for EcsctlPlugin {
    fn build(&self, _app: &mut App) {}

    // The work is done here because Bevy's remote methods and the order of schedules exist by now.
    fn cleanup(&self, app: &mut App) {
        assert!(
            app.is_plugin_added::<RemotePlugin>(),
            "EcsctlPlugin needs Bevy's RemotePlugin"
        );
        let debugger = Debugger::default();
        methods::register(app.world_mut(), &debugger);
        edits::observe_methods(app.world_mut(), &debugger);

        // A later plugin may still add systems, so they are wrapped only when the game starts.
        let frame = systems::frame_schedules(app.world());
        let starter = debugger.clone();
        add_schedule(app, GameStart, move |world| {
            systems::wrap_all(world, &frame, &starter)
        });
        add_schedule(app, FrameEnd, move |world| debugger.end_frame(world));

        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.startup_labels.insert(0, GameStart.intern());
        order.insert_after(RemoteLast, FrameEnd);
    }
}

/// Adds a schedule that has one system, and runs on the main thread.
fn add_schedule(
    app: &mut App,
    label: impl ScheduleLabel,
    system: impl Fn(&mut World) + Send + Sync + 'static,
) {
    let mut schedule = Schedule::new(label);
    schedule.set_executor(SingleThreadedExecutor::new());
    schedule.add_systems(move |world: &mut World| system(world));
    app.add_schedule(schedule);
}
