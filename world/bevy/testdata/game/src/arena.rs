//! A game with a fixed time step, whose every frame is recorded. It starts with virtual time paused.
//!
//! It uses what a debugger could disturb: messages, commands, locals, change detection, run
//! conditions and the fixed loop. Its system `poison` has a bug, and sometimes heals.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use crate::{Health, Spark};

/// How many frames are recorded.
const RECORDED_FRAMES: usize = 60;

/// A summary of the world after each frame.
#[derive(Resource, Reflect, Default)]
#[reflect(Resource, no_auto_register)]
struct Trail(Vec<String>);

#[derive(Resource, Reflect, Default)]
#[reflect(Resource, no_auto_register)]
struct Tally {
    fixed_steps: u32,
    hits: u32,
    wounded: usize,
}

/// Stored in a sparse set, and written without change detection.
#[derive(Component, Reflect)]
#[component(storage = "SparseSet")]
#[reflect(Component, no_auto_register)]
struct Stealth(u32);

#[derive(Message)]
struct Hit;

pub fn plugin(app: &mut App) {
    let update = (
        count_hits,
        attack,
        poison,
        sneak,
        count_wounded,
        kindle.run_if(|tally: Res<Tally>| tally.hits.is_multiple_of(3)),
        burn,
        record,
    );
    app.register_type::<Trail>()
        .register_type::<Tally>()
        .register_type::<Stealth>()
        .init_resource::<Trail>()
        .init_resource::<Tally>()
        .add_message::<Hit>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            25,
        )))
        .insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(10)))
        .add_systems(Startup, populate)
        .add_systems(FixedUpdate, integrate)
        .add_systems(
            Update,
            update
                .chain()
                .run_if(|time: Res<Time>| !time.delta().is_zero()),
        );
}

fn populate(mut commands: Commands, mut time: ResMut<Time<Virtual>>) {
    commands.spawn((
        Name::new("hero"),
        Health {
            hp: 1000,
            max: 1000,
        },
        Stealth(0),
    ));
    time.pause();
}

fn integrate(mut tally: ResMut<Tally>) {
    tally.fixed_steps += 1;
}

/// Reads the messages of the frame before.
fn count_hits(mut hits: MessageReader<Hit>, mut tally: ResMut<Tally>) {
    tally.hits += hits.read().count() as u32;
}

fn attack(mut all: Query<&mut Health>, mut hits: MessageWriter<Hit>) {
    for mut health in &mut all {
        health.hp -= 2;
        hits.write(Hit);
    }
}

fn poison(mut all: Query<&mut Health>, mut runs: Local<u32>) {
    *runs += 1;
    for mut health in &mut all {
        if runs.is_multiple_of(7) {
            health.hp += 5; // This is the planted bug.
        } else {
            health.hp -= 1;
        }
    }
}

fn sneak(mut all: Query<&mut Stealth>) {
    for mut stealth in &mut all {
        stealth.bypass_change_detection().0 += 1;
    }
}

fn count_wounded(wounded: Query<(), Changed<Health>>, mut tally: ResMut<Tally>) {
    tally.wounded += wounded.iter().count();
}

fn kindle(mut commands: Commands) {
    commands.spawn(Spark { life: 4 });
}

fn burn(mut commands: Commands, mut sparks: Query<(Entity, &mut Spark)>) {
    for (entity, mut spark) in &mut sparks {
        match spark.life.checked_sub(1) {
            Some(left) => spark.life = left,
            None => commands.entity(entity).try_despawn(),
        }
    }
}

fn record(
    time: Res<Time>,
    tally: Res<Tally>,
    healths: Query<&Health>,
    sparks: Query<&Spark>,
    mut trail: ResMut<Trail>,
) {
    if trail.0.len() < RECORDED_FRAMES {
        let hp: Vec<_> = healths.iter().map(|health| health.hp).collect();
        let lives: Vec<_> = sparks.iter().map(|spark| spark.life).collect();
        let Tally {
            fixed_steps,
            hits,
            wounded,
        } = *tally;
        trail.0.push(format!(
            "{:?} {fixed_steps} {hits} {wounded} {hp:?} {lives:?}",
            time.elapsed()
        ));
    }
}
