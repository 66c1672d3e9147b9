//! Reads components by id, straight from the world's storage.

use std::cell::UnsafeCell;

use bevy_ecs::archetype::Archetype;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_ecs::storage::TableRow;
use bevy_ecs::system::SystemIdMarker;
use bevy_reflect::TypeRegistry;

/// What the entities of an archetype are for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// They are the game's entities.
    Game,
    /// Each stores a resource.
    Resource,
}

/// Returns the archetypes that have entities, except those that store systems and observers.
pub fn archetypes(world: &World) -> impl Iterator<Item = (&Archetype, Purpose)> {
    let system = world.component_id::<SystemIdMarker>();
    let observer = world.component_id::<Observer>();
    let resource = world.component_id::<IsResource>();
    world.archetypes().iter().filter_map(move |archetype| {
        let has = |marker: Option<ComponentId>| marker.is_some_and(|id| archetype.contains(id));
        if archetype.is_empty() || has(system) || has(observer) {
            None
        } else if has(resource) {
            Some((archetype, Purpose::Resource))
        } else {
            Some((archetype, Purpose::Game))
        }
    })
}

/// Returns the name by which Bevy's protocol knows a component.
pub fn type_path(world: &World, registry: &TypeRegistry, id: ComponentId) -> String {
    let Some(info) = world.components().get_info(id) else {
        return String::new();
    };
    match info.type_id().and_then(|type_id| registry.get(type_id)) {
        Some(registration) => registration.type_info().type_path().to_owned(),
        None => info.name().to_string(),
    }
}

/// One component of the entities of one archetype.
pub struct ColumnView<'w> {
    world: &'w World,
    archetype: &'w Archetype,
    id: ComponentId,
    /// The change ticks by table row, unless the component is stored in a sparse set.
    ticks: Option<&'w [UnsafeCell<Tick>]>,
}

impl<'w> ColumnView<'w> {
    /// # Safety
    ///
    /// Nothing may write to the world while the result lives, as is so if the caller has `&mut World`.
    pub unsafe fn new(world: &'w World, archetype: &'w Archetype, id: ComponentId) -> Self {
        let table = &world.storages().tables[archetype.table_id()];
        Self {
            world,
            archetype,
            id,
            ticks: table.get_changed_ticks_slice_for(id),
        }
    }

    pub fn len(&self) -> usize {
        self.archetype.entities().len()
    }

    /// Returns each entity with its row in the archetype's table.
    pub fn entities(&self) -> impl Iterator<Item = (Entity, TableRow)> {
        self.archetype
            .entities()
            .iter()
            .map(|entity| (entity.id(), entity.table_row()))
    }

    /// Returns the tick at which an entity's component was last borrowed mutably.
    pub fn changed_at(&self, entity: Entity, row: TableRow) -> Option<Tick> {
        match self.ticks {
            // SAFETY: The caller of `new` has promised that nothing writes.
            Some(ticks) => Some(unsafe { *ticks[row.index()].get() }),
            None => Some(
                self.world
                    .entity(entity)
                    .get_change_ticks_by_id(self.id)?
                    .changed,
            ),
        }
    }

    /// Returns the `FILE:LINE` of that borrow, if Bevy was built with `track_location`.
    pub fn changed_by(&self, entity: Entity, row: TableRow) -> Option<String> {
        let storages = self.world.storages();
        let cell = match self.ticks {
            Some(_) => storages.tables[self.archetype.table_id()].get_changed_by(self.id, row),
            None => storages.sparse_sets.get(self.id)?.get_changed_by(entity),
        };
        // SAFETY: The caller of `new` has promised that nothing writes.
        let location = unsafe { *cell.into_option()??.get() };
        Some(format!("{}:{}", location.file(), location.line()))
    }
}
