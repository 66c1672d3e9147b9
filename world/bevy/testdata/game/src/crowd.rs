//! A game of 100 systems and 10,000 entities, for measuring what the plugin costs.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_ecsctl::EcsctlPlugin;
use bevy_remote::RemotePlugin;

use crate::Health;

const ENTITIES: usize = 10_000;

/// Each of the 99 small systems has a kind of its own, which 100 entities have.
#[derive(Component)]
struct Kind<const TENS: usize, const UNITS: usize>(u64);

/// It takes `Commands`, as many systems do, because the plugin also wraps their application.
fn grow<const TENS: usize, const UNITS: usize>(
    _: Commands,
    mut all: Query<&mut Kind<TENS, UNITS>>,
) {
    for mut kind in &mut all {
        kind.0 += 1;
    }
}

/// Wounds one entity in a hundred. It is the only system that writes `Health`.
fn wound(mut all: Query<&mut Health>) {
    for mut health in all.iter_mut().step_by(100) {
        health.hp -= 1;
    }
}

fn add_kind<const TENS: usize, const UNITS: usize>(app: &mut App) {
    let entity = |_| (Kind::<TENS, UNITS>(0), Health { hp: 0, max: 0 });
    app.world_mut().spawn_batch((0..ENTITIES / 100).map(entity));
    if (TENS, UNITS) == (0, 0) {
        app.add_systems(Update, wound);
    } else {
        app.add_systems(Update, grow::<TENS, UNITS>);
    }
}

macro_rules! add_kinds {
    ($app:ident, $($tens:literal)*) => { $(add_kinds!($app, $tens: 0 1 2 3 4 5 6 7 8 9);)* };
    ($app:ident, $tens:literal: $($units:literal)*) => { $(add_kind::<$tens, $units>($app);)* };
}

pub fn plugin(app: &mut App) {
    add_kinds!(app, 0 1 2 3 4 5 6 7 8 9);
}

/// Prints the median frame in nanoseconds, without the plugin and with it. The two games take turns.
pub fn print_overhead() {
    const FRAMES: usize = 400;
    let mut apps = [false, true].map(|with_plugin| {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, RemotePlugin::default(), plugin));
        if with_plugin {
            app.add_plugins(EcsctlPlugin);
        }
        app.finish();
        app.cleanup();
        app
    });
    let mut frames: [Vec<Duration>; 2] = Default::default();
    for _ in 0..FRAMES {
        for (app, frames) in apps.iter_mut().zip(&mut frames) {
            let start = Instant::now();
            app.update();
            frames.push(start.elapsed());
        }
    }
    for mut frames in frames {
        frames.sort();
        println!("{}", frames[FRAMES / 2].as_nanos());
    }
}
