//! A copy of the data that the client has been sent, which is compared with the world to find changes.

use std::collections::BTreeMap;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_reflect::TypeRegistry;
use bevy_reflect::serde::TypedReflectSerializer;

use crate::protocol::{Changes, ComponentChanges, Row, Watch};
use crate::storage::{self, ColumnView, Purpose};

/// Which values of a component are compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Compare {
    /// All values, which also finds the writes that bypass change detection.
    All,
    /// The values whose change ticks have moved.
    Changed,
    /// All values if there are few, and otherwise the changed ones.
    AllIfFew,
}

/// The most values that [`Compare::AllIfFew`] compares regardless of their ticks.
const FEW: usize = 256;

/// The entities and components as they were last reported.
#[derive(Default)]
pub struct Shadow {
    entities: EntityHashSet,
    /// The checksum of `entities`, by which most scans see that nothing has spawned or despawned.
    checksum: u64,
    columns: BTreeMap<ComponentId, Column>,
}

/// One component or resource as it was last reported.
struct Column {
    path: String,
    reflect: Option<ReflectComponent>,
    is_resource: bool,
    /// Each value as JSON. A value that cannot be serialised is empty.
    values: EntityHashMap<Vec<u8>>,
    compared_at: Tick,
}

impl Shadow {
    /// Forgets some data, so that the next scan reports all of it.
    pub fn forget(&mut self, data: &Watch) {
        if data.entities {
            self.entities.clear();
            self.checksum = 0;
        }
        for column in self.columns.values_mut() {
            if data.has(&column.path) {
                column.values.clear();
            }
        }
    }

    /// Returns the type paths of the components and resources that exist in the world.
    pub fn paths_in_use(&mut self, world: &World) -> Vec<String> {
        self.add_columns(world);
        let mut in_use = BTreeMap::new();
        for (archetype, purpose) in storage::archetypes(world) {
            for id in archetype.components() {
                let column = &self.columns[id];
                if column.belongs_to(purpose) {
                    in_use.insert(id, &column.path);
                }
            }
        }
        in_use.into_values().cloned().collect()
    }

    /// Returns the components and resources that a watch names.
    pub fn components_in(&mut self, world: &World, watch: &Watch) -> Vec<ComponentId> {
        self.add_columns(world);
        self.columns
            .iter()
            .filter(|(_, column)| watch.has(&column.path))
            .map(|(&id, _)| id)
            .collect()
    }

    /// Returns what has changed in some components, and counts it as reported.
    /// The ids come from [`Shadow::components_in`].
    pub fn scan_components(
        &mut self,
        world: &mut World,
        ids: impl IntoIterator<Item = ComponentId>,
        compare: Compare,
    ) -> Changes {
        let mut changes = Changes::default();
        let mut views_by_id: BTreeMap<_, _> = ids.into_iter().map(|id| (id, Vec::new())).collect();
        if views_by_id.is_empty() {
            return changes;
        }
        // Every later write gets a newer tick than this one.
        let now = world.increment_change_tick();
        let world = &*world;
        for (archetype, purpose) in storage::archetypes(world) {
            for id in archetype.components() {
                if let Some(views) = views_by_id.get_mut(id)
                    && self.columns[id].belongs_to(purpose)
                {
                    // SAFETY: This function has the only reference to the world, and does not write.
                    views.push(unsafe { ColumnView::new(world, archetype, *id) });
                }
            }
        }

        let registry = world.resource::<AppTypeRegistry>().read();
        let scan = ColumnScan {
            world,
            registry: &registry,
            now,
        };
        for (id, views) in views_by_id {
            let column = self.columns.get_mut(&id).expect("each id has a column");
            changes
                .components
                .extend(scan.compare(column, &views, compare));
        }
        changes
    }

    /// Adds an empty column for each component that has been registered since the last call.
    fn add_columns(&mut self, world: &World) {
        if self.columns.len() == world.components().num_registered() {
            return;
        }
        let registry = world.resource::<AppTypeRegistry>().read();
        for (id, info) in world.components().iter_registered() {
            self.columns.entry(id).or_insert_with(|| {
                let registration = info.type_id().and_then(|type_id| registry.get(type_id));
                Column {
                    path: storage::type_path(world, &registry, id),
                    reflect: registration
                        .and_then(|r| r.data::<ReflectComponent>())
                        .cloned(),
                    is_resource: registration.is_some_and(|r| r.contains::<ReflectResource>()),
                    values: EntityHashMap::default(),
                    compared_at: Tick::default(),
                }
            });
        }
    }

    /// Adds the spawns and despawns to `changes`, and counts them as reported.
    pub fn scan_entities(&mut self, world: &World, changes: &mut Changes) {
        let living = || {
            storage::archetypes(world)
                .filter(|(_, purpose)| *purpose == Purpose::Game)
                .flat_map(|(archetype, _)| archetype.entities())
                .map(|entity| entity.id())
        };
        let checksum = living().map(scramble).fold(0, u64::wrapping_add);
        if checksum == self.checksum {
            return;
        }
        let entities: EntityHashSet = living().collect();
        changes.spawned.extend(entities.difference(&self.entities));
        changes
            .despawned
            .extend(self.entities.difference(&entities));
        self.entities = entities;
        self.checksum = checksum;
    }
}

/// Mixes the bits of an id, so that different sets of entities have different sums.
fn scramble(entity: Entity) -> u64 {
    const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(ODD_MULTIPLIER);
    mix(mix(mix(entity.to_bits())))
}

impl Column {
    /// Reports whether this column has rows in archetypes with that purpose.
    fn belongs_to(&self, purpose: Purpose) -> bool {
        self.is_resource == (purpose == Purpose::Resource)
    }
}

/// What the comparisons of one scan share.
struct ColumnScan<'w> {
    world: &'w World,
    registry: &'w TypeRegistry,
    now: Tick,
}

impl ColumnScan<'_> {
    /// Updates a column to match all the views of its component, and returns the differences.
    fn compare(
        &self,
        column: &mut Column,
        views: &[ColumnView],
        compare: Compare,
    ) -> Option<ComponentChanges> {
        let count: usize = views.iter().map(ColumnView::len).sum();
        let compare = match compare {
            Compare::AllIfFew if count <= FEW => Compare::All,
            Compare::AllIfFew => Compare::Changed,
            other => other,
        };
        let mut rows = self.compare_values(column, views, compare);
        let holders = || {
            views
                .iter()
                .flat_map(ColumnView::entities)
                .map(|(entity, _)| entity)
        };

        let mut removed = Vec::new();
        if column.values.len() > count {
            let present: EntityHashSet = holders().collect();
            removed.extend(
                column
                    .values
                    .keys()
                    .filter(|entity| !present.contains(*entity)),
            );
            column.values.retain(|entity, _| present.contains(entity));
        }
        if column.values.len() < count {
            // Some rows are unreported though their ticks are old, as they are after `forget`.
            rows.extend(self.compare_values(column, views, Compare::All));
        }
        column.compared_at = self.now;

        let has_changed = !rows.is_empty() || !removed.is_empty();
        has_changed.then(|| ComponentChanges {
            path: column.path.clone(),
            rows,
            removed,
        })
    }

    /// Stores and returns the values that are new or different.
    fn compare_values(
        &self,
        column: &mut Column,
        views: &[ColumnView],
        compare: Compare,
    ) -> Vec<Row> {
        let mut rows = Vec::new();
        let mut json = Vec::new();
        for view in views {
            for (entity, row) in view.entities() {
                let was_borrowed = view
                    .changed_at(entity, row)
                    .is_some_and(|tick| tick.is_newer_than(column.compared_at, self.now));
                if !was_borrowed && compare == Compare::Changed {
                    continue;
                }

                let value = self.serializer(column, entity);
                json.clear();
                if value
                    .as_ref()
                    .is_some_and(|value| serde_json::to_writer(&mut json, value).is_err())
                {
                    json.clear();
                }
                if column.values.get(&entity) == Some(&json) {
                    continue;
                }
                column.values.insert(entity, json.clone());
                rows.push(Row {
                    entity,
                    value: value.and_then(|value| serde_json::to_value(value).ok()),
                    // After a write that bypassed change detection, the location is an earlier writer's.
                    source: was_borrowed.then(|| view.changed_by(entity, row)).flatten(),
                });
            }
        }
        rows
    }

    /// Returns an entity's value in serialisable form, unless the component is not reflected.
    fn serializer(&self, column: &Column, entity: Entity) -> Option<TypedReflectSerializer<'_>> {
        let value = column
            .reflect
            .as_ref()?
            .reflect(self.world.entity(entity))?;
        Some(TypedReflectSerializer::new(
            value.as_partial_reflect(),
            self.registry,
        ))
    }
}
