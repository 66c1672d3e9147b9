//! Resources that show how the game is being run.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::{TimeSender, TimeUpdateStrategy, create_time_channels};

/// The time step that the game takes on request.
const OWN_STEP: Duration = Duration::from_millis(125);

#[derive(Resource, Reflect, Default)]
#[reflect(Resource, no_auto_register)]
struct Gauges {
    /// The time that Bevy's real clock has counted.
    real_seconds: f64,
    /// The time that Bevy's virtual clock has counted.
    virtual_seconds: f64,
    /// The time that the runs of `FixedUpdate` add up to.
    fixed_seconds: f64,
    /// The length of the last frame.
    frame_seconds: f64,
    /// How often `measure` has run on a worker thread, as it can only under the parallel executor.
    parallel_runs: u64,
    /// Asks the game to take `OWN_STEP` from now on.
    wants_own_step: bool,
}

pub fn plugin(app: &mut App) {
    let (sender, receiver) = create_time_channels();
    app.register_type::<Gauges>()
        .init_resource::<Gauges>()
        .insert_resource(sender)
        .insert_resource(receiver)
        // Bevy's usual limit would hide most of a jump of virtual time.
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_secs(60)))
        .add_systems(FixedUpdate, measure_fixed)
        .add_systems(Update, measure)
        .add_systems(PostUpdate, choose_step)
        .add_systems(Last, send_time);
}

fn measure(real: Res<Time<Real>>, time: Res<Time>, mut gauges: ResMut<Gauges>) {
    gauges.real_seconds = real.elapsed_secs_f64();
    gauges.virtual_seconds = time.elapsed_secs_f64();
    gauges.frame_seconds = real.delta_secs_f64();
    if std::thread::current().name() != Some("main") {
        gauges.parallel_runs += 1;
    }
}

fn measure_fixed(time: Res<Time>, mut gauges: ResMut<Gauges>) {
    gauges.fixed_seconds += time.delta_secs_f64();
}

fn choose_step(mut gauges: ResMut<Gauges>, mut strategy: ResMut<TimeUpdateStrategy>) {
    if std::mem::take(&mut gauges.wants_own_step) {
        *strategy = TimeUpdateStrategy::ManualDuration(OWN_STEP);
    }
}

/// Sends the clock its instants, and panics if it does not take them. Bevy's renderer does both.
fn send_time(sender: Res<TimeSender>) {
    sender
        .0
        .try_send(Instant::now())
        .expect("the clock takes each instant");
}
