//! A headless game for the tests of package bevy. Usage: game PORT [MODE [plugin]].
//!
//! It listens on loopback, and ends when its standard input does. `plugin` adds ecsctl's plugin.
//! With no mode, a few systems move and spawn entities. The modes are:
//!
//! - `still` has no systems, so that it always gives the same answers.
//! - `stepping` is `still` with a method that runs a system.
//! - `standard` is the game of the engines' conformance suite.
//! - `arena`, `crowd`, `gauges`, `hazards`, `oddities` and `scenes` are described in their modules.
//! - `overhead` prints what the plugin costs `crowd`, and exits.

mod arena;
mod crowd;
mod gauges;
mod hazards;
mod oddities;
mod scenes;

use std::collections::{HashMap, HashSet};
use std::net::Ipv4Addr;
use std::time::Duration;

use bevy::app::ScheduleRunnerPlugin;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_remote::{BrpError, BrpResult, RemotePlugin, http::RemoteHttpPlugin};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Health {
    hp: i32,
    max: u16,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(Transform)]
struct Velocity(Vec3);

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Enemy;

#[derive(Component, Reflect)]
#[reflect(Component)]
enum Mood {
    Idle,
    Chase(Entity),
    Walk(i32, i32),
    Flee { speed: f32 },
}

#[derive(Reflect)]
struct Weapon {
    damage: u8,
    edge: Option<f64>,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Bag {
    items: Vec<String>,
    slots: [u8; 3],
    prices: HashMap<String, f32>,
    floors: HashMap<u32, bool>,
    keys: HashSet<u64>,
    weapon: Option<Weapon>,
    owner: Option<Entity>,
    mark: char,
}

#[derive(Component, Reflect)]
#[reflect(Component)]
struct Cooldown(Timer);

/// A type that contains itself.
#[derive(Component, Reflect)]
#[reflect(Component, no_field_bounds)]
struct Plan {
    goal: String,
    steps: Vec<Plan>,
}

#[derive(Component, Reflect)]
#[component(immutable)]
#[reflect(Component)]
struct Team(u8);

/// JSON has no infinity.
#[derive(Component, Reflect)]
#[reflect(Component)]
struct Sight {
    near: f32,
    far: f32,
}

/// Only the game knows which values it accepts.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Serialize, Deserialize)]
#[serde(try_from = "u8")]
struct Even(u8);

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(n: u8) -> Result<Self, Self::Error> {
        if n.is_multiple_of(2) {
            Ok(Even(n))
        } else {
            Err("it is odd")
        }
    }
}

/// Its JSON is not what its schema says.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Loot {
    gold_coins: u32,
}

/// Not reflected.
#[derive(Component)]
struct Secret;

#[derive(Reflect, Clone)]
#[reflect(opaque)]
struct Voice;

/// Reflected, but Bevy cannot serialise it.
#[derive(Component, Reflect)]
#[reflect(Component)]
struct Speaker {
    voice: Voice,
}

/// Bevy can serialise it only while it is None.
#[derive(Component, Reflect)]
#[reflect(Component)]
struct Echo {
    volume: u8,
    voice: Option<Voice>,
}

/// Counts down, and takes its entity with it.
#[derive(Component, Reflect)]
#[reflect(Component)]
struct Spark {
    life: u8,
}

#[derive(Resource, Reflect)]
#[reflect(Resource)]
struct Rules {
    gravity: Vec2,
    waves: Vec<u8>,
    boss: Option<Entity>,
}

/// Never inserted.
#[derive(Resource, Reflect)]
#[reflect(Resource)]
struct Victory(u8);

#[derive(Resource, Reflect)]
#[reflect(Resource)]
struct Frames(u64);

/// Two types with one short name.
mod land {
    use bevy::prelude::*;

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    pub struct Speed(pub f32);
}

mod sea {
    use bevy::prelude::*;

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    pub struct Speed(pub f32);
}

/// Plain tables, for tests that make their own data.
#[allow(non_camel_case_types)]
mod suite {
    use bevy::prelude::*;

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    pub struct a(i64);

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    pub struct b(i64);

    #[derive(Component, Reflect)]
    #[reflect(Component)]
    pub struct c(i64);

    #[derive(Resource, Reflect, Default)]
    #[reflect(Resource)]
    pub struct score(i64);
}

/// The game that package enginetest describes. It starts with virtual time paused.
#[allow(non_camel_case_types)]
mod standard {
    use bevy::prelude::*;

    #[derive(Component, Reflect)]
    #[reflect(Component, no_auto_register)]
    struct health {
        hp: i64,
    }

    #[derive(Component, Reflect)]
    #[reflect(Component, no_auto_register)]
    struct position {
        x: i64,
    }

    pub fn plugin(app: &mut App) {
        app.register_type::<health>()
            .register_type::<position>()
            .add_systems(Startup, populate)
            .add_systems(Update, (r#move, heal).chain().run_if(is_running));
    }

    fn populate(mut commands: Commands, mut time: ResMut<Time<Virtual>>) {
        commands.spawn((Name::new("a"), health { hp: 10 }, position { x: 0 }));
        commands.spawn((Name::new("b"), health { hp: 20 }, position { x: 0 }));
        commands.spawn((Name::new("c"), health { hp: 30 }));
        time.pause();
    }

    fn is_running(time: Res<Time<Virtual>>) -> bool {
        !time.is_paused()
    }

    fn r#move(mut all: Query<&mut position>) {
        for mut place in &mut all {
            place.x += 1;
        }
    }

    fn heal(mut all: Query<(&Name, &mut health)>) {
        for (name, mut life) in &mut all {
            if name.as_str() == "a" {
                life.hp += 1;
            }
        }
    }
}

fn populate(world: &mut World) {
    let bag = Bag {
        items: vec!["rope".into(), "lamp".into()],
        slots: [1, 2, 3],
        prices: [("rope".into(), 0.1)].into(),
        floors: [(2, true), (10, false)].into(),
        keys: [u64::MAX, 7].into(),
        weapon: Some(Weapon {
            damage: 4,
            edge: None,
        }),
        owner: None,
        mark: 'h',
    };
    let hero = world
        .spawn((
            Name::new("hero"),
            Health { hp: 30, max: 30 },
            Transform::from_xyz(1.0, 2.0, 3.0),
            Mood::Idle,
            bag,
            Secret,
        ))
        .id();
    let sword = world
        .spawn((
            Name::new("sword"),
            ChildOf(hero),
            Transform::default(),
            Even(2),
            Echo {
                volume: 1,
                voice: None,
            },
        ))
        .id();
    world.spawn((
        Name::new("gem"),
        ChildOf(sword),
        Speaker { voice: Voice },
        Even(4),
        Echo {
            volume: 2,
            voice: Some(Voice),
        },
    ));
    world.spawn((
        Name::new("orc"),
        Health { hp: 3, max: 8 },
        Enemy,
        Mood::Chase(hero),
        Velocity(Vec3::X),
        Team(2),
    ));
    world.spawn((
        Name::new("bat"),
        Health { hp: 1, max: 2 },
        Enemy,
        Mood::Flee { speed: 2.5 },
        land::Speed(1.0),
        Even(1),
        Loot { gold_coins: 5 },
    ));
    world.spawn((
        Name::new("Main Camera"),
        Sight {
            near: 0.1,
            far: f32::INFINITY,
        },
        Mood::Walk(1, -2),
        Cooldown(Timer::from_seconds(1.5, TimerMode::Once)),
        Plan {
            goal: "look".into(),
            steps: vec![Plan {
                goal: "turn".into(),
                steps: vec![],
            }],
        },
        sea::Speed(2.0),
    ));
    world.spawn((Name::new("ghost"), Disabled, Health { hp: 0, max: 5 }));
    world.insert_resource(Rules {
        gravity: Vec2::new(0.0, -9.8),
        waves: vec![3, 5],
        boss: None,
    });
}

fn count_frames(mut frames: ResMut<Frames>) {
    frames.0 += 1;
}

fn travel(time: Res<Time>, mut movers: Query<(&mut Transform, &Velocity)>) {
    for (mut transform, velocity) in &mut movers {
        transform.translation += velocity.0 * time.delta_secs();
    }
}

fn sparkle(mut commands: Commands, mut sparks: Query<(Entity, &mut Spark)>) {
    commands.spawn((Spark { life: 6 }, Transform::default()));
    for (entity, mut spark) in &mut sparks {
        match spark.life.checked_sub(1) {
            Some(left) => spark.life = left,
            None => commands.entity(entity).try_despawn(),
        }
    }
}

fn heal(mut all: Query<&mut Health, With<Enemy>>) {
    for mut health in &mut all {
        health.hp += 1;
    }
}

/// A method of the game's own, which runs one system.
fn step(In(params): In<Option<Value>>, world: &mut World) -> BrpResult {
    match params.as_ref().and_then(|params| params["system"].as_str()) {
        None | Some("heal") => world
            .run_system_once(heal)
            .map(|()| Value::Null)
            .map_err(BrpError::internal),
        Some(other) => Err(BrpError::internal(format!("there is no system {other}"))),
    }
}

fn main() {
    let mut args = std::env::args().skip(1);
    let port = args
        .next()
        .and_then(|port| port.parse().ok())
        .expect("usage: game PORT [MODE [plugin]]");
    let mode = args.next().unwrap_or_default();
    if mode == "overhead" {
        return crowd::print_overhead();
    }
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        std::process::exit(0);
    });

    // The long tests set a higher rate, as each request waits for a frame.
    let rate: f64 = std::env::var("GAME_RATE")
        .map_or(60.0, |rate| rate.parse().expect("GAME_RATE is a number"));
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins.set(ScheduleRunnerPlugin::run_loop(Duration::from_secs_f64(
            1.0 / rate,
        ))),
        if mode == "stepping" {
            RemotePlugin::default().with_method_main("game.step", step)
        } else {
            RemotePlugin::default()
        },
        RemoteHttpPlugin::default()
            .with_address(Ipv4Addr::LOCALHOST)
            .with_port(port),
    ))
    .insert_resource(Frames(0))
    .init_resource::<suite::score>();
    match mode.as_str() {
        "" => app
            .add_systems(Startup, populate)
            .add_systems(Update, (count_frames, travel, sparkle)),
        "standard" => app.add_plugins(standard::plugin),
        "arena" => app.add_plugins(arena::plugin),
        "crowd" => app
            .add_plugins(crowd::plugin)
            .add_systems(Last, count_frames),
        "gauges" => app.add_plugins(gauges::plugin),
        "hazards" => &mut app,
        "oddities" => app.add_plugins(oddities::plugin),
        "scenes" => app.add_plugins(scenes::plugin),
        _ => app.add_systems(Startup, populate),
    };
    if args.next().is_some_and(|arg| arg == "plugin") {
        app.add_plugins(bevy_ecsctl::EcsctlPlugin);
        // The plugin has a pause of its own, and the suite expects the systems to work after a resume.
        if mode == "standard" {
            app.add_systems(PostStartup, |mut time: ResMut<Time<Virtual>>| {
                time.unpause()
            });
        }
    }
    if mode == "hazards" {
        app.add_plugins(hazards::Hazards); // This must follow ecsctl's plugin.
    }
    app.run();
}
