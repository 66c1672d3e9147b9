//! Keeps an edit in the middle of a frame from crashing the game.
//!
//! A game may assume that an entity lives until its queued commands are applied, or that a resource
//! exists once a run condition has seen it. An edit can break such an assumption, and Bevy then panics.
//! So for the rest of an edited frame, errors are only reported.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use bevy_ecs::error::{ErrorContext, FallbackErrorHandler, Severity, match_severity};
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemError;
use bevy_remote::{BrpError, RemoteMethodSystemId, RemoteMethods};
use serde_json::Value;

use crate::debugger::Debugger;

/// The methods of Bevy's protocol that change the world.
const EDITING_METHODS: [&str; 9] = [
    "world.spawn_entity",
    "world.despawn_entity",
    "world.reparent_entities",
    "world.insert_components",
    "world.mutate_components",
    "world.remove_components",
    "world.insert_resources",
    "world.mutate_resources",
    "world.remove_resources",
];

/// The errors that the client has not been told of. They are global, because Bevy's error handler
/// is a plain function.
static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Says whether the present frame has been edited.
#[derive(Default)]
pub struct Edits {
    /// The game's own error handler, while the plugin's stands in for it.
    game_handler: Option<FallbackErrorHandler>,
}

impl Edits {
    pub fn is_frame_edited(&self) -> bool {
        self.game_handler.is_some()
    }

    /// Makes errors harmless until the end of the frame.
    pub fn note_edit(&mut self, world: &mut World) {
        if self.game_handler.is_none() {
            self.game_handler = Some(FallbackErrorHandler(world.fallback_error_handler()));
            world.insert_resource(FallbackErrorHandler(report_error));
        }
    }

    /// Gives the game its error handler back.
    pub fn end_frame(&mut self, world: &mut World) {
        if let Some(handler) = self.game_handler.take() {
            world.insert_resource(handler);
            take_errors(); // Any that are left had no client to be told.
        }
    }
}

/// Makes each editing method note its edit, whichever client calls it.
pub fn observe_methods(world: &mut World, debugger: &Debugger) {
    for name in EDITING_METHODS {
        let Some(&RemoteMethodSystemId::Instant(method)) =
            world.resource::<RemoteMethods>().get(name)
        else {
            continue;
        };
        let debugger = debugger.clone();
        let observed = move |In(params): In<Option<Value>>, world: &mut World| {
            let mut state = debugger.lock();
            if state.is_holding() {
                state.edits.note_edit(world);
            }
            drop(state);
            world
                .run_system_with(method, params)
                .map_err(BrpError::internal)?
        };
        let system = world.register_system(observed);
        world
            .resource_mut::<RemoteMethods>()
            .insert(name, RemoteMethodSystemId::Instant(system));
    }
}

/// Runs a system, and returns why it failed or panicked, if it did.
pub fn catch_failure(run: impl FnOnce() -> Result<(), RunSystemError>) -> Option<RunSystemError> {
    catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|_| {
            Err(RunSystemError::Failed(
                "it panicked; see the game's output".into(),
            ))
        })
        .err()
}

/// Keeps an error for the client, if Bevy would panic over it.
pub fn report_error(error: BevyError, context: ErrorContext) {
    if !matches!(error.severity(), Severity::Panic) {
        return match_severity(error, context);
    }
    let text = format!(
        "{} {}: {}",
        context.kind(),
        context.name(),
        first_line(&error)
    );
    ERRORS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(text);
}

/// Returns the errors that have been kept since the last call.
pub fn take_errors() -> Vec<String> {
    std::mem::take(&mut ERRORS.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Returns an error's message without its backtrace.
pub fn first_line(error: &impl ToString) -> String {
    let text = error.to_string();
    text.lines().next().unwrap_or_default().to_owned()
}
