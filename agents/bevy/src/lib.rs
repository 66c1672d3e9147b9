//! Lets ecsctl pause a Bevy game, step its systems and trace what they change.
//!
//! A game adds [`EcsctlPlugin`] beside Bevy's `RemotePlugin` and `RemoteHttpPlugin`.
//!
//! The plugin wraps every system before it first runs. With no client, a wrapper only forwards.
//! While a client is attached, the schedules run on one thread, so each wrapper has the whole world.
//! It reports what its system changed, and can hold the game in front of that system.

mod clock;
mod debugger;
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

/// The last schedule of a frame. No schedule of the game is running then.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct FrameEnd;

impl Plugin for EcsctlPlugin {
    fn build(&self, _app: &mut App) {}

    // The work is done here because all other plugins have added their systems by now.
    fn cleanup(&self, app: &mut App) {
        assert!(
            app.is_plugin_added::<RemotePlugin>(),
            "EcsctlPlugin needs Bevy's RemotePlugin"
        );
        let debugger = Debugger::default();
        systems::wrap_all(app.world_mut(), &debugger);
        methods::register(app.world_mut(), &debugger);

        let mut frame_end = Schedule::new(FrameEnd);
        frame_end.set_executor(SingleThreadedExecutor::new());
        frame_end.add_systems(move |world: &mut World| debugger.end_frame(world));
        app.add_schedule(frame_end);
        app.world_mut()
            .resource_mut::<MainScheduleOrder>()
            .insert_after(RemoteLast, FrameEnd);
    }
}
