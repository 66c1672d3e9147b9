//! The methods that the plugin adds to the Bevy Remote Protocol.

use std::hash::{BuildHasher, RandomState};

use bevy_ecs::prelude::*;
use bevy_remote::builtin_methods::parse_some;
use bevy_remote::{BrpError, BrpResult, RemoteMethodSystemId, RemoteMethods};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::debugger::{Debugger, State};
use crate::protocol::{Plan, Progress, Scan, SystemId, VERSION};
use crate::session::{RunState, Session};
use crate::shadow::Compare;

/// The error code for a request that the plugin refuses in its present state.
const REFUSED: i16 = -24001;

/// Adds all methods.
pub fn register(world: &mut World, debugger: &Debugger) {
    add(world, debugger, "ecsctl.status", status);
    add(world, debugger, "ecsctl.open", open);
    add(world, debugger, "ecsctl.renew", renew);
    add(world, debugger, "ecsctl.scan", scan);
    add(world, debugger, "ecsctl.run", run);
    add(world, debugger, "ecsctl.poll", poll);
    add(world, debugger, "ecsctl.close", close);
}

fn add<P: DeserializeOwned + 'static>(
    world: &mut World,
    debugger: &Debugger,
    name: &str,
    handler: fn(&mut State, &mut World, P) -> BrpResult,
) {
    let debugger = debugger.clone();
    let system = world.register_system(move |In(params): In<Option<Value>>, world: &mut World| {
        let params = params.or_else(|| Some(json!({})));
        handler(&mut debugger.lock(), world, parse_some(params)?)
    });
    world
        .resource_mut::<RemoteMethods>()
        .insert(name, RemoteMethodSystemId::Instant(system));
}

fn refusal(message: impl Into<String>) -> BrpError {
    BrpError {
        code: REFUSED,
        message: message.into(),
        data: None,
    }
}

/// The parameters of every method that needs a session.
#[derive(Deserialize)]
struct InSession<P = Nothing> {
    session: u64,
    #[serde(flatten)]
    params: P,
}

#[derive(Deserialize)]
struct Nothing {}

/// Returns the session with this id, and renews its lease.
fn find(session: &mut Option<Session>, id: u64) -> Result<&mut Session, BrpError> {
    let session = session
        .as_mut()
        .filter(|session| session.id == id)
        .ok_or_else(|| refusal("the game heard nothing from ecsctl for too long, and ran on"))?;
    session.renew();
    Ok(session)
}

/// Says for how long the game has been held, which is 0 if it runs.
fn status(state: &mut State, _: &mut World, _: Nothing) -> BrpResult {
    let seconds = state
        .held_since
        .map_or(0.0, |start| start.elapsed().as_secs_f64());
    Ok(json!({ "held_seconds": seconds }))
}

#[derive(Deserialize)]
struct Open {
    protocol: u32,
}

/// Starts a session, which holds the game at the end of this frame.
fn open(state: &mut State, _: &mut World, params: Open) -> BrpResult {
    if params.protocol != VERSION {
        return Err(refusal(format!(
            "it speaks version {VERSION} of the protocol, and not {}",
            params.protocol
        )));
    }
    if state.session.is_some() {
        return Err(refusal("another ecsctl is using it"));
    }
    // The id is random, so that the client of an earlier run of the game does not match it.
    let id = RandomState::new().hash_one(state.frames);
    state.session = Some(Session::new(id));
    Ok(json!({ "session": id }))
}

fn renew(state: &mut State, _: &mut World, request: InSession) -> BrpResult {
    find(&mut state.session, request.session)?;
    Ok(Value::Null)
}

/// Returns what has changed since it was last reported.
fn scan(state: &mut State, world: &mut World, request: InSession<Scan>) -> BrpResult {
    let shadow = &mut find(&mut state.session, request.session)?.shadow;
    let Scan {
        watch,
        resend,
        background,
    } = request.params;
    let compare = if background {
        Compare::AllIfFew
    } else {
        Compare::All
    };

    shadow.forget(&resend);
    let ids = shadow.components_in(world, &watch);
    let mut changes = shadow.scan_components(world, ids, compare);
    if watch.entities {
        shadow.scan_entities(world, &mut changes);
    }
    let in_use = watch.entities.then(|| shadow.paths_in_use(world));
    Ok(json!({ "changes": changes, "in_use": in_use }))
}

#[derive(Deserialize)]
struct Run {
    /// The new plan. Without one, the last plan stays.
    plan: Option<Plan>,
    /// A system to run out of turn, while the game stays held.
    system: Option<SystemId>,
}

/// Lets a held game run.
fn run(state: &mut State, world: &mut World, request: InSession<Run>) -> BrpResult {
    let session = find(&mut state.session, request.session)?;
    if !matches!(session.run_state, RunState::Held { .. }) {
        return Err(refusal("the game is not held"));
    }
    if let Some(plan) = request.params.plan {
        session.set_plan(plan);
    }
    match request.params.system {
        Some(system) => session.run_state = RunState::OutOfTurn { system },
        None => {
            session.resume();
            state.systems.make_serial(world);
        }
    }
    Ok(Value::Null)
}

#[derive(Deserialize)]
struct Poll {
    /// Asks for the game to be held.
    #[serde(default)]
    hold: bool,
}

/// Returns the events since the last poll. A running game serves it at the end of its frame.
fn poll(state: &mut State, world: &mut World, request: InSession<Poll>) -> BrpResult {
    let session = find(&mut state.session, request.session)?;
    if request.params.hold && session.run_state == RunState::Running {
        session.run_state = RunState::Stopping;
    }
    let initialized = Some(state.systems.count_initialized());
    let systems = (session.described != initialized).then(|| state.systems.describe(world));
    session.described = initialized;

    let (held, next) = match session.run_state {
        RunState::Held { next } => (true, next),
        _ => (false, None),
    };
    let progress = Progress {
        events: session.take_events(),
        held,
        next,
        frames: state.frames,
        systems,
        late_systems: state.systems.find_late(world).clone(),
    };
    serde_json::to_value(progress).map_err(BrpError::internal)
}

/// Ends the session, and lets the game run.
fn close(state: &mut State, _: &mut World, request: InSession) -> BrpResult {
    find(&mut state.session, request.session)?;
    state.session = None;
    Ok(Value::Null)
}
