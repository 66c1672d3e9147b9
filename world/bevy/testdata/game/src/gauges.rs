//! Resources that show how the game is being run.

use bevy::prelude::*;

#[derive(Resource, Reflect, Default)]
#[reflect(Resource, no_auto_register)]
struct Gauges {
    /// The time that Bevy's real clock has counted.
    real_seconds: f64,
    /// How often `measure` has run on a worker thread, as it can only under the parallel executor.
    parallel_runs: u64,
}

pub fn plugin(app: &mut App) {
    app.register_type::<Gauges>()
        .init_resource::<Gauges>()
        .add_systems(Update, measure);
}

fn measure(time: Res<Time<Real>>, mut gauges: ResMut<Gauges>) {
    gauges.real_seconds = time.elapsed_secs_f64();
    if std::thread::current().name() != Some("main") {
        gauges.parallel_runs += 1;
    }
}
