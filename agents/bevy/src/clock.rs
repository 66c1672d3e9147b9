//! Hides the time for which the game was held from Bevy's clocks.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use bevy_ecs::prelude::*;
use bevy_time::{Real, Time, TimeUpdateStrategy};

/// How many frames are remembered to find the usual length of one.
const REMEMBERED_FRAMES: usize = 15;

/// The usual length of a frame until one has been measured.
const DEFAULT_FRAME: Duration = Duration::from_micros(16_667);

/// How many frames keep a manual time step after a hold. A pipelined renderer sends the clock
/// instants that are that old.
const RECOVERY_FRAMES: u8 = 3;

/// Gives a frame in which the game was held for long the usual length of a frame.
/// It leaves alone a game that sets its own `TimeUpdateStrategy`.
#[derive(Default)]
pub struct Clock {
    recent_frames: VecDeque<Duration>,
    frame_start: Option<Instant>,
    /// How long the game has been held in this frame.
    held: Duration,
    /// Whether that is longer than a usual frame.
    is_interrupted: bool,
    /// How many more frames get a manual time step. It is 0 while the game has its own strategy.
    manual_frames: u8,
    /// The manual time step that was last set.
    manual_step: Duration,
}

impl Clock {
    /// Returns how long the game has been held in this frame.
    pub fn held(&self) -> Duration {
        self.held
    }

    /// Accounts for a hold that has just ended.
    pub fn add_hold(&mut self, world: &mut World, length: Duration) {
        self.held += length;
        let usual = self.usual_frame();
        self.is_interrupted = self.held > usual;
        let is_automatic = matches!(world.get_resource(), Some(TimeUpdateStrategy::Automatic));
        if self.is_interrupted && (is_automatic || self.owns_strategy(world)) {
            self.set_manual_step(world, usual);
            self.manual_frames = RECOVERY_FRAMES;
        }
    }

    /// Reports whether the world's strategy is still the one that this clock has set.
    fn owns_strategy(&self, world: &World) -> bool {
        match world.get_resource() {
            Some(TimeUpdateStrategy::ManualDuration(step)) => {
                self.manual_frames > 0 && *step == self.manual_step
            }
            _ => false,
        }
    }

    fn set_manual_step(&mut self, world: &mut World, step: Duration) {
        self.manual_step = step;
        world.insert_resource(TimeUpdateStrategy::ManualDuration(step));
    }

    /// Measures the frame that has ended, and prepares the time step of the next.
    pub fn end_frame(&mut self, world: &mut World) {
        let now = Instant::now();
        let start = self.frame_start.replace(now);
        self.held = Duration::ZERO;
        if std::mem::take(&mut self.is_interrupted) {
            return;
        }
        let Some(start) = start else { return };
        let length = now - start;
        self.recent_frames.truncate(REMEMBERED_FRAMES - 1);
        self.recent_frames.push_front(length);

        if self.manual_frames == 0 {
            return;
        }
        if !self.owns_strategy(world) {
            self.manual_frames = 0;
            skip_to(world, start);
            return;
        }
        self.manual_frames -= 1;
        if self.manual_frames > 0 {
            self.set_manual_step(world, length);
        } else {
            world.insert_resource(TimeUpdateStrategy::Automatic);
            skip_to(world, start);
        }
    }

    /// Returns the median of the recent frames.
    fn usual_frame(&self) -> Duration {
        let mut lengths = Vec::from(self.recent_frames.clone());
        lengths.sort();
        lengths
            .get(lengths.len() / 2)
            .copied()
            .unwrap_or(DEFAULT_FRAME)
    }
}

/// Makes the real clock measure its next step from `instant`, without advancing it.
fn skip_to(world: &mut World, instant: Instant) {
    if let Some(mut real) = world.get_resource_mut::<Time<Real>>() {
        // The instant of the last update is private, so it is taken from an advanced copy.
        let mut advanced = *real;
        advanced.update_with_instant(instant);
        *real.context_mut() = *advanced.context();
    }
}
