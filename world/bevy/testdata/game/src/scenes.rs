//! The `scenes` mode loads the scene in the file that GAME_SCENE names. If there is no such file, it
//! spawns a few entities and writes them there. It panics on a scene that Bevy does not accept.

use std::any::TypeId;
use std::fs;
use std::path::PathBuf;

use bevy::asset::{AssetPath, LoadFromPath, UntypedHandle};
use bevy::prelude::*;
use bevy::world_serialization::{DynamicWorldBuilder, serde::WorldDeserializer};
use serde::de::DeserializeSeed;

use crate::{Bag, Cooldown, Enemy, Health, Plan, Rules, Velocity, Weapon};

/// Its entity is mapped to a new one when a scene is loaded.
#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
enum Quest {
    Rest,
    Guard(#[entities] Entity),
    Visit(i32, i32),
    Gather { item: String, count: u8 },
}

pub fn plugin(app: &mut App) {
    app.register_type::<Quest>();
    let path = PathBuf::from(std::env::var_os("GAME_SCENE").expect("GAME_SCENE names a file"));
    let world = app.world_mut();
    if path.exists() {
        load(
            world,
            &fs::read_to_string(path).expect("the scene is readable"),
        );
    } else {
        let entities = populate(world);
        fs::write(path, serialize(world, entities)).expect("the scene is writable");
    }
}

fn populate(world: &mut World) -> Vec<Entity> {
    let bag = Bag {
        items: vec!["rope".into(), "lamp".into()],
        slots: [1, 2, 3],
        prices: [("rope".into(), 0.1)].into(),
        floors: [(2, true), (10, false)].into(),
        keys: [u64::MAX].into(),
        weapon: Some(Weapon {
            damage: 4,
            edge: Some(0.5),
        }),
        owner: None,
        mark: 'h',
    };
    let plan = Plan {
        goal: "look".into(),
        steps: vec![Plan {
            goal: "turn".into(),
            steps: vec![],
        }],
    };
    let cooldown = Cooldown(Timer::from_seconds(1.5, TimerMode::Once));
    let gather = Quest::Gather {
        item: "herb".into(),
        count: 2,
    };

    let hero = world
        .spawn((
            Name::new("hero"),
            Health { hp: 30, max: 30 },
            Transform::from_xyz(1.0, 2.0, 3.0),
            Quest::Rest,
            bag,
        ))
        .id();
    let sword = world
        .spawn((Name::new("sword"), ChildOf(hero), cooldown))
        .id();
    let gem = world.spawn((Name::new("gem"), ChildOf(sword), plan)).id();
    let orc = world
        .spawn((
            Name::new("orc"),
            Health { hp: 3, max: 8 },
            Enemy,
            Quest::Guard(gem),
            Velocity(Vec3::X),
        ))
        .id();
    let bat = world
        .spawn((Name::new("bat"), Health { hp: 1, max: 2 }, Enemy, gather))
        .id();
    let wing = world
        .spawn((Name::new("wing"), ChildOf(bat), Quest::Visit(1, -2)))
        .id();
    world.insert_resource(Rules {
        gravity: Vec2::new(0.0, -9.8),
        waves: vec![3, 5],
        boss: None,
    });
    vec![hero, sword, gem, orc, bat, wing]
}

fn serialize(world: &World, entities: Vec<Entity>) -> String {
    let registry = world.resource::<AppTypeRegistry>().read();
    let scene = DynamicWorldBuilder::from_world(world, &registry)
        .deny_all_resources()
        .allow_resource::<Rules>()
        .extract_resources()
        .extract_entities(entities.into_iter())
        .build();
    scene
        .serialize(&registry)
        .expect("the scene can be serialised")
}

/// The scene has no asset handles, so it needs no asset server.
struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, path: AssetPath<'static>) -> UntypedHandle {
        panic!("the scene refers to the asset {path}")
    }
}

fn load(world: &mut World, text: &str) {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let mut ron = ron::Deserializer::from_str(text).expect("the scene is RON");
    let deserializer = WorldDeserializer {
        type_registry: &registry,
        load_from_path: &mut NoAssets,
    };
    let scene = deserializer
        .deserialize(&mut ron)
        .expect("the scene has the game's types");
    ron.end().expect("nothing follows the scene");
    scene
        .write_to_world_with(world, &mut default(), &registry)
        .expect("the scene can be spawned");
}
