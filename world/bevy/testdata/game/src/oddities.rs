//! The `oddities` mode has types whose values differ from what the registry says of them.

use std::collections::VecDeque;
use std::num::NonZeroU32;
use std::ops::Range;

use bevy::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

use crate::Health;

/// Serde renames a variant that the first entity with this component does not have.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Serialize, Deserialize, no_auto_register)]
enum Kind {
    Plain,
    #[serde(rename = "boss")]
    Boss,
}

/// It cannot be serialised while it is over 9.
#[derive(Component, Reflect, Deserialize)]
#[reflect(Component, Serialize, Deserialize, no_auto_register)]
struct Digit(u8);

impl Serialize for Digit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 > 9 {
            return Err(serde::ser::Error::custom("it is not a digit"));
        }
        serializer.serialize_u8(self.0)
    }
}

/// A disabling component.
#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
struct Asleep;

/// A disabling component that no entity has at first.
#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
struct Frozen;

#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
#[type_path = "stable"]
struct Mana {
    n: i32,
}

#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
#[type_path = "stable"]
#[type_name = "Fury"]
struct Rage(i32);

#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
struct Skips {
    n: i32,
    #[reflect(skip_serializing)]
    cache: i32,
}

/// Serde writes it as {}, where a unit struct is null.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Serialize, Deserialize, no_auto_register)]
struct Braces {}

/// It is like Braces, but no entity has it at first.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[reflect(Component, Serialize, Deserialize, no_auto_register)]
struct Spare {}

#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
struct Label {
    text: &'static str,
    n: i32,
}

#[derive(Component, Reflect)]
#[reflect(Component, no_auto_register)]
struct Misc {
    nonzero: NonZeroU32,
    big: u128,
    range: Range<f32>,
    queue: VecDeque<i32>,
    nested: Option<Option<i32>>,
}

pub fn plugin(app: &mut App) {
    app.register_type::<Kind>()
        .register_type::<Digit>()
        .register_type::<Asleep>()
        .register_type::<Frozen>()
        .register_type::<Mana>()
        .register_type::<Rage>()
        .register_type::<Skips>()
        .register_type::<Braces>()
        .register_type::<Spare>()
        .register_type::<Label>()
        .register_type::<Misc>();

    let world = app.world_mut();
    world.register_disabling_component::<Asleep>();
    world.register_disabling_component::<Frozen>();
    world.spawn((
        Name::new("hero"),
        Health { hp: 5, max: 9 },
        Mana { n: 3 },
        Kind::Plain,
        Digit(1),
    ));
    world.spawn((
        Name::new("dragon"),
        Mana { n: 9 },
        Rage(4),
        Kind::Boss,
        Digit(10),
    ));
    world.spawn((Name::new("sleeper"), Health { hp: 1, max: 9 }, Asleep));
    world.spawn((Name::new("skips"), Skips { n: 1, cache: 2 }));
    world.spawn((Name::new("braces"), Braces {}));
    world.spawn((Name::new("label"), Label { text: "hi", n: 1 }));
    let misc = Misc {
        nonzero: NonZeroU32::MIN,
        big: 7,
        range: 0.0..1.0,
        queue: [1].into(),
        nested: Some(None),
    };
    world.spawn((Name::new("misc"), misc));
}
