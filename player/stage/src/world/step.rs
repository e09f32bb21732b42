//! One frame of the world: all is placed, then each actor is posed by itself, then what is held follows the hands.

use glam::Vec3;
use pml_messages::{Frame, Target};

use super::attention::Sights;
use super::framing::Subject;
use super::{Kind, Thing, World, carrying, pocket, scenery};

/// Listeners keep looking at a speaker for this long after the last word.
const LINGER_MS: f64 = 900.0;

impl World {
    pub fn other_view(&mut self, now_ms: f64, aspect: f32) -> pml_messages::View {
        self.directors.other_view(&self.things, now_ms, aspect)
    }

    /// Fills in the frame's view and instances.
    pub fn step(&mut self, now_ms: f64, aspect: f32, frame: &mut Frame) {
        self.carry_out_until(now_ms);
        self.place(now_ms);
        self.sights.update(&self.things);
        self.tops.update(&self.things);
        self.note_speaker(now_ms);
        frame.view = self.directors.view(&self.things, now_ms, aspect);
        frame.backdrop = scenery::backdrop(&self.things);
        self.write_emitters(now_ms, frame);

        let mut shown = self.assign_instances(frame);
        self.act(now_ms, frame);
        self.put_in_hands(now_ms, frame);
        for thing in &self.things {
            shown += usize::from(pocket::draw(thing, &mut frame.instances, shown));
        }
        frame.instances.truncate(shown);
        self.canvases.draw(now_ms, self.agenda.iter().map(|(time_ms, due)| (time_ms, &due.action.kind)), frame);
    }

    /// Puts each thing where its course has it. What was in a hand stays there until the hand has been posed.
    fn place(&mut self, now_ms: f64) {
        self.held.clear();
        for (index, thing) in self.things.iter_mut().enumerate() {
            thing.holds = [None; 2];
            thing.shows = self.canvases.picture(&thing.id).map(|picture| picture.aspect);
            let Some(course) = &thing.course else { continue };
            let last = thing.placement.now;
            thing.placement = course.at(now_ms);
            let holder = course.hold(now_ms).and_then(|(hold, _)| Some((*self.indices.get(&hold.holder)?, hold)));
            if std::mem::replace(&mut thing.is_held, holder.is_some()) && thing.is_held {
                thing.placement.now = last;
            }
            self.held.extend(holder.map(|(holder, hold)| carrying::Held::new(index, holder, hold)));
        }
        for held in &self.held {
            self.things[held.holder].holds[held.side as usize] = Some(held.width);
        }
    }

    fn note_speaker(&mut self, now_ms: f64) {
        let speaks =
            |thing: &&Thing| thing.actor().is_some_and(|actor| actor.is_visible && actor.performer.is_speaking());
        let last = self.speaker.as_ref().and_then(|(id, _)| self.thing(id));
        match last.filter(speaks).or_else(|| self.things.iter().find(speaks)) {
            Some(thing) => self.speaker = Some((thing.id.clone(), now_ms)),
            None => drop(self.speaker.take_if(|(_, last_ms)| now_ms > *last_ms + LINGER_MS)),
        }
    }

    /// Sounds come from a place that does not sway with the body, so that the mixer hears of few changes.
    fn write_emitters(&self, now_ms: f64, frame: &mut Frame) {
        frame.emitters.truncate(self.things.len());
        for (index, thing) in self.things.iter().enumerate() {
            let place = Subject::of(thing, now_ms).middle();
            match frame.emitters.get_mut(index) {
                Some((id, own)) if std::sync::Arc::ptr_eq(id, &thing.id) => *own = place,
                Some(other) => *other = (thing.id.clone(), place),
                None => frame.emitters.push((thing.id.clone(), place)),
            }
        }
    }

    /// Gives the first instances to the visible actors, in order, and returns their number.
    fn assign_instances(&mut self, frame: &mut Frame) -> usize {
        let mut shown = 0;
        for thing in &mut self.things {
            let actor = thing.actor().filter(|actor| actor.is_visible);
            thing.instance = actor.inspect(|actor| actor.claim(&thing.id, &mut frame.instances, shown)).map(|_| shown);
            shown += usize::from(thing.instance.is_some());
        }
        shown
    }

    /// Poses and draws every actor. Each sees the others as the last frame left them, so the order does not matter.
    fn act(&mut self, now_ms: f64, frame: &mut Frame) {
        let (sights, indices, viewer) = (&self.sights, &self.indices, self.viewer.unwrap_or(frame.view.position));
        let locate = |target: &Target| -> Option<Vec3> {
            match target {
                Target::Element(id) => indices.get(id).map(|&index| sights.focus(index)),
                Target::ActiveCamera => Some(viewer),
                Target::Point(point) => Some(*point),
                Target::Picture(place) => indices.get(&place.object).map(|&index| sights.on_picture(index, place)),
            }
        };
        let tops = &self.tops;
        let speaker = self.speaker.as_ref().and_then(|(id, _)| indices.get(id)).copied();
        let (count, mut instances) = (self.things.len(), frame.instances.iter_mut());
        let tasks = self.things.iter_mut().enumerate();
        let tasks = tasks.map(|(index, thing)| (index, thing.instance.and_then(|_| instances.next()), thing));
        self.pool.for_each(count, tasks, |(index, instance, thing)| {
            let Thing { placement, holds, kind: Kind::Actor(actor), .. } = thing else { return };
            let other = speaker.filter(|&speaker| speaker != index);
            actor.performer.is_listening = actor.is_attending || (other.is_some() && !actor.performer.is_speaking());
            let attention = match other {
                _ if !actor.is_character => None,
                _ if actor.is_attending => Sights::user(placement, viewer),
                Some(speaker) => Some(sights.focus(speaker)),
                None => sights.without_speaker(index, placement, viewer),
            };
            let mut instance = instance;
            let mut pose = |actor: &mut super::Actor| {
                actor.performer.set_journey(placement.carriage, if actor.is_character { *holds } else { [None; 2] });
                if actor.is_character {
                    actor.performer.set_tops(tops.near(&placement.now));
                }
                actor.step(now_ms, &placement.now, &locate, attention);
                if let Some(instance) = &mut instance {
                    actor.draw(&placement.now, instance);
                }
            };
            if actor.guarded(&mut pose).is_none() {
                actor.guarded(pose);
            }
        });
    }

    fn put_in_hands(&mut self, now_ms: f64, frame: &mut Frame) {
        for held in &self.held {
            let Some(place) = carrying::in_hand(&self.things[held.holder], &self.things[held.object], now_ms) else {
                continue;
            };
            let object = &mut self.things[held.object];
            object.placement.now = place;
            if let Some((actor, instance)) = object.actor().zip(object.instance) {
                actor.draw(&place, &mut frame.instances[instance]);
            }
        }
    }
}
