//! Carries out directions when their time comes, and works out each frame.

use std::collections::VecDeque;
use std::io;

use glam::Vec3;
use pml_messages::{Frame, View};
use pml_timeline::{Direction, Order};

use crate::board::Board;
use crate::captions::{Caption, Captions};
use crate::world::{Pool, World};
use crate::{CharacterState, trace};

pub struct Stage {
    world: World,

    captions: Captions,
    board: Board,
    /// Behind the stage while documents name no background.
    pub background: Option<std::sync::Arc<pml_messages::Decor>>,
    ahead: VecDeque<Direction>,
    now_ms: f64,
}

impl Stage {
    /// With `still`, characters do only what documents ask for.
    pub fn new(seed: u64, still: bool) -> Self {
        Self {
            world: World::new(seed, still),

            captions: Captions::default(),
            board: Board::default(),
            background: None,
            ahead: VecDeque::new(),
            now_ms: 0.0,
        }
    }

    /// Has so many threads pose a crowd. The frames are the same with any number.
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.world.pool = Pool::new(threads);
        self
    }

    /// Heads move with the voice's sound. By default a step makes the samples that it needs, so that frames repeat
    /// exactly. Without `waits` it goes by those that the mixer has had made.
    pub fn set_waits_for_sound(&mut self, waits: bool) {
        self.world.waits_for_sound = waits;
    }

    /// It takes effect in the first step that reaches its time.
    pub fn direct(&mut self, direction: Direction) {
        self.ahead.push_back(direction);
    }

    /// Refills `frame`, all but its plain `background`, for a picture `aspect` times as wide as high. Time never goes back.
    pub fn step(&mut self, now_ms: f64, aspect: f32, frame: &mut Frame) {
        self.now_ms = self.now_ms.max(now_ms);
        while let Some(direction) = self.ahead.pop_front_if(|direction| direction.time_ms <= self.now_ms) {
            self.carry_out(direction);
        }
        self.world.step(self.now_ms, aspect, frame);
        self.captions.show(self.now_ms, &mut frame.subtitles);
        self.board.show(self.now_ms, &mut frame.controls);
        self.board.decors.show(self.background.as_deref(), self.now_ms, frame);
        frame.time_ms = self.now_ms;
    }

    /// The camera's view of the last step, framed for a picture of another shape.
    pub fn view_for(&mut self, aspect: f32) -> View {
        self.world.other_view(self.now_ms, aspect)
    }

    /// Where the user's eye is, if not at the active camera.
    pub fn set_viewer(&mut self, position: Option<Vec3>) {
        self.world.set_viewer(position);
    }

    /// Keeps what the user has entered in a control.
    pub fn set_value(&mut self, control: &str, value: std::sync::Arc<str>) {
        self.board.set(control, value);
    }

    /// The elements whose posing has panicked since the last call. They are back at rest.
    pub fn take_faults(&mut self) -> impl Iterator<Item = pml_messages::Id> {
        self.world.take_faults()
    }

    /// As of the last step.
    pub fn characters(&self) -> impl Iterator<Item = CharacterState<'_>> {
        self.world.characters()
    }

    /// The subtitles that show in the last step.
    pub fn captions(&self) -> impl Iterator<Item = &Caption> {
        self.captions.showing(self.now_ms)
    }

    /// The subtitles that ended between the last two steps.
    pub fn ended_captions(&self) -> &[Caption] {
        &self.captions.ended
    }

    /// Writes the last step as one line of JSON.
    pub fn write_trace(&self, out: impl io::Write) -> io::Result<()> {
        trace::write(out, self.now_ms, self.characters())
    }

    fn carry_out(&mut self, Direction { time_ms, order }: Direction) {
        match order {
            Order::Change(change) => {
                self.world.change(&change);
                self.board.change(&change, time_ms);
            }
            Order::Perform { run, plan } => {
                self.world.enter(&plan);
                self.world.perform(run, &plan, time_ms);
                self.captions.add(run, &plan, time_ms);
                self.board.perform(run, &plan, time_ms);
            }
            Order::Restore { run, plan, start_ms } => {
                self.world.enter(&plan);
                self.world.perform(run, &plan, start_ms);
                self.board.perform(run, &plan, start_ms);
            }
            Order::End { run, action, start_ms } => self.world.end(run, &action, start_ms, time_ms),
            Order::Caption { run, speaker, action, wording } => self.captions.write(run, &speaker, &action, wording),
            Order::Stop { run } => {
                self.world.stop(run, time_ms);
                self.captions.stop(run, time_ms);
                self.board.stop(run, time_ms);
            }
            Order::Delay { run, delay } => {
                self.world.delay(run, delay);
                self.captions.delay(run, delay);
                self.board.delay(run, delay);
            }
            Order::Display { run, display } => self.world.display(run, &display, time_ms),
            Order::Steer { id, course } => self.world.steer(id, course),
            Order::Attend { id, is_attending } => self.world.attend(&id, is_attending),
            Order::Clear => {
                self.world.clear();
                self.board = Board::default();
            }
        }
    }
}
