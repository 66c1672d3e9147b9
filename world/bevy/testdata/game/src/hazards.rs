//! A game that a careless debugger would crash or misread.

use bevy::prelude::*;

use crate::{Enemy, Health, Spark, Victory};

/// How many entities have `Glow`. The plugin treats a component with so many values as a large one.
const GLOWING: usize = 300;

/// Only commands write it, and they bypass change detection, as some of Bevy's own systems do.
#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
struct Glow {
    frames: u32,
    color: u8,
}

/// Bevy would panic making one, because it has a hidden field and no default.
#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
struct Sealed(#[reflect(ignore)] ());

/// Makes `fail_on_request` return an error.
#[derive(Resource, Reflect)]
#[reflect(Resource, no_auto_register)]
struct Doomed(bool);

pub struct Hazards;

impl Plugin for Hazards {
    fn build(&self, app: &mut App) {
        let update = (
            mark_enemies,
            visit_lamps,
            celebrate.run_if(resource_exists::<Victory>),
            fail_on_request,
        );
        app.register_type::<Glow>()
            .register_type::<Sealed>()
            .register_type::<Doomed>()
            .insert_resource(Victory(0))
            .insert_resource(Doomed(false))
            .add_systems(Startup, (populate, add_late_system))
            .add_systems(PreUpdate, flicker)
            .add_systems(Update, update.chain_ignore_deferred())
            .add_systems(PostUpdate, (innocent, needs_spark));
    }

    fn cleanup(&self, app: &mut App) {
        app.add_systems(Last, added_in_cleanup);
    }
}

fn populate(world: &mut World) {
    let glow = || Glow {
        frames: 0,
        color: 0,
    };
    world.spawn((Name::new("orc"), Health { hp: 3, max: 8 }));
    world.spawn((Name::new("lamp"), glow()));
    world.spawn_batch((1..GLOWING).map(|_| glow()));
}

/// Its commands fail if an entity dies before they are applied.
fn mark_enemies(mut commands: Commands, all: Query<Entity, With<Health>>) {
    for entity in &all {
        commands.entity(entity).insert(Enemy);
    }
}

/// Its command panics if the lamp dies before the command is applied.
fn visit_lamps(mut commands: Commands, lamps: Query<Entity, (With<Glow>, With<Name>)>) {
    for lamp in &lamps {
        commands.queue(move |world: &mut World| {
            world.entity_mut(lamp);
        });
    }
}

/// It fails if the resource goes after its run condition has passed.
fn celebrate(_: Res<Victory>) {}

fn fail_on_request(doomed: Res<Doomed>) -> Result {
    if doomed.0 {
        return Err("the game is doomed".into());
    }
    Ok(())
}

fn flicker(mut commands: Commands) {
    commands.queue(|world: &mut World| {
        for mut glow in world.query::<&mut Glow>().iter_mut(world) {
            glow.bypass_change_detection().frames += 1;
        }
    });
}

/// It could write `Glow`, and never does.
fn innocent(_: Query<&mut Glow>) {}

/// Bevy skips it, because there is no spark.
fn needs_spark(_: Single<&Spark>) {}

fn added_in_cleanup() {}

fn add_late_system(mut schedules: ResMut<Schedules>) {
    schedules.add_systems(Last, added_late);
}

fn added_late() {}
