//! Keys and phases. What a key leaves out stays as in the key before, or in the entry that it is `like`.

use glam::{Vec2, Vec3, vec2, vec3};
use pml_motion::form::{ArmPose, Contact, Key, Landmark, Stance, Touches, span};
use pml_motion::{Form, Hand, Movement, Phases};
use toml::Spanned;

use super::file::{AngleKey, ArmKey, EyesKey, Name, StanceKey, Written};
use super::values::Number;
use super::{LONGEST_MS, Reader};
use crate::Source;

/// The time left for the retraction, unless `relax` says otherwise.
const RETRACTION_MS: u32 = 650;

const HANDS: [(&str, Hand); 3] = [("left", Hand::Left), ("right", Hand::Right), ("both", Hand::Both)];
const PROPS: [&str; 3] = ["glasses", "pen", "book"];
const CONTACTS: [(&str, Contact); 3] =
    [("wrist", Contact::Wrist), ("palm", Contact::Palm), ("indexTip", Contact::IndexTip)];
const TOUCHES: [(&str, Touches); 4] = [
    ("nothing", Touches::Nothing),
    ("body", Touches::Body),
    ("otherArm", Touches::OtherArm),
    ("otherHand", Touches::OtherHand),
];
const LANDMARKS: [(&str, Landmark); 13] = [
    ("rest", Landmark::Rest),
    ("shoulder", Landmark::Shoulder),
    ("chest", Landmark::Chest),
    ("belly", Landmark::Belly),
    ("hip", Landmark::Hip),
    ("back", Landmark::Back),
    ("chin", Landmark::Chin),
    ("mouth", Landmark::Mouth),
    ("eyes", Landmark::Eyes),
    ("forehead", Landmark::Forehead),
    ("crown", Landmark::Crown),
    ("ear", Landmark::Ear),
    ("nape", Landmark::Nape),
];

/// A key as written, of a part whose value is `Value`.
trait WrittenKey {
    type Value: Copy;
    const AT_REST: Self::Value;

    fn apply(&self, before: Self::Value, reader: &mut Reader) -> Self::Value;
}

fn or(number: Option<Number>, before: f32) -> f32 {
    number.map_or(before, |number| number.0)
}

impl WrittenKey for ArmKey {
    type Value = ArmPose;
    const AT_REST: ArmPose = ArmPose::REST;

    fn apply(&self, before: ArmPose, reader: &mut Reader) -> ArmPose {
        // A new landmark starts afresh from it.
        let before = match self.at.as_ref().and_then(|name| reader.keyword("landmark", name, &LANDMARKS)) {
            Some(Landmark::Rest) => ArmPose::REST,
            Some(landmark) => ArmPose { landmark, offset: Vec3::ZERO, contact: Contact::Wrist, ..before },
            None => before,
        };
        // A hand that is put elsewhere lets go.
        let touched = if self.at.is_some() || self.offset.is_some() { Touches::Nothing } else { before.touches };
        ArmPose {
            landmark: before.landmark,
            touches: self
                .touches
                .as_ref()
                .and_then(|name| reader.keyword("thing to touch", name, &TOUCHES))
                .unwrap_or(touched),
            offset: self.offset.map_or(before.offset, |offset| offset.0),
            contact: self
                .contact
                .as_ref()
                .and_then(|name| reader.keyword("contact", name, &CONTACTS))
                .unwrap_or(before.contact),
            palm: self.palm.map_or(before.palm, |palm| palm.0.unwrap_or(ArmPose::REST.palm)),
            fingers: self.fingers.map_or(before.fingers, |fingers| fingers.0),
            wrist: or(self.wrist, before.wrist),
            shape: self.shape.as_ref().and_then(|name| reader.find_hand_shape(name)).unwrap_or(before.shape),
            elbow: or(self.elbow, before.elbow),
            shoulder: self.shoulder.map_or(before.shoulder, |shoulder| shoulder.0),
        }
    }
}

impl WrittenKey for AngleKey {
    type Value = Vec3;
    const AT_REST: Vec3 = Vec3::ZERO;

    fn apply(&self, before: Vec3, _: &mut Reader) -> Vec3 {
        vec3(or(self.bend, before.x), or(self.turn, before.y), or(self.lean, before.z))
    }
}

impl WrittenKey for EyesKey {
    type Value = Vec2;
    const AT_REST: Vec2 = Vec2::ZERO;

    fn apply(&self, before: Vec2, _: &mut Reader) -> Vec2 {
        vec2(or(self.down, before.x), or(self.out, before.y))
    }
}

impl WrittenKey for StanceKey {
    type Value = Stance;
    const AT_REST: Stance = Stance { shift: Vec3::ZERO, pelvis: Vec3::ZERO, feet: Vec2::ZERO };

    fn apply(&self, before: Stance, _: &mut Reader) -> Stance {
        Stance {
            shift: self.shift.map_or(before.shift, |shift| shift.0),
            pelvis: self.pelvis.map_or(before.pelvis, |pelvis| pelvis.0),
            feet: self.feet.map_or(before.feet, |feet| feet.0),
        }
    }
}

pub(super) fn has_keys(written: &Written) -> bool {
    let Written { arm, other_arm, torso, head, eyes, stance, face, .. } = written;
    arm.len() + other_arm.len() + torso.len() + head.len() + eyes.len() + stance.len() + face.len() > 0
}

impl Reader<'_> {
    pub(super) fn form(&mut self, name: &Name, written: &Written) -> Form {
        let end_ms = match &written.dur {
            Some(dur) if (1..=LONGEST_MS).contains(dur.get_ref()) => *dur.get_ref(),
            // The body of a face lasts as long as the face.
            None if written.weights.is_some() => LONGEST_MS,
            dur => {
                let at = dur.as_ref().map_or(name.span(), Spanned::span);
                self.fault(at, format!("`{name}` needs a `dur` from 1 to {LONGEST_MS} ms"));
                LONGEST_MS
            }
        };
        let mut form = Form {
            phases: Phases::default(),
            hand: written.hand.as_ref().and_then(|hand| self.keyword("hand", hand, &HANDS)).unwrap_or_default(),
            arm: self.keys(&written.arm, |it| (&it.t, &it.like), end_ms, |form| &form.arm),
            other_arm: self.keys(
                &written.other_arm,
                |it| (&it.t, &it.like),
                end_ms,
                |form| {
                    if form.other_arm.is_empty() { &form.arm } else { &form.other_arm }
                },
            ),
            torso: self.keys(&written.torso, |it| (&it.t, &it.like), end_ms, |form| &form.torso),
            head: self.keys(&written.head, |it| (&it.t, &it.like), end_ms, |form| &form.head),
            eyes: self.keys(&written.eyes, |it| (&it.t, &it.like), end_ms, |form| &form.eyes),
            stance: self.keys(&written.stance, |it| (&it.t, &it.like), end_ms, |form| &form.stance),
            step: written.step.map(|step| step.0),
            face: self.face_keys(&written.face, end_ms),
            prop: written.prop.as_ref().and_then(|prop| self.keyword("prop", prop, &PROPS.map(|name| (name, name)))),
        };
        form.phases = self.phases(written, main_span(&form), end_ms);
        form
    }

    fn keys<K: WrittenKey>(
        &mut self,
        written: &[K],
        time_and_likeness: fn(&K) -> (&Spanned<u32>, &Option<Name>),
        end_ms: u32,
        part: fn(&Form) -> &[Key<K::Value>],
    ) -> Vec<Key<K::Value>> {
        let mut keys: Vec<Key<K::Value>> = Vec::new();
        for key in written {
            let (time, like) = time_and_likeness(key);
            let time_ms = self.key_time(time, keys.last().map(|key| key.time_ms), end_ms);
            let before = match like {
                Some(name) => self.last_value(name, part),
                None => keys.last().map(|key| key.value),
            };
            keys.push(Key { time_ms, value: key.apply(before.unwrap_or(K::AT_REST), self) });
        }
        keys
    }

    fn last_value<T: Copy>(&mut self, name: &Name, part: fn(&Form) -> &[Key<T>]) -> Option<T> {
        let value = match self.find_entry(name)?.source {
            Source::Movement(Movement::Form(form)) => part(&form).last().map(|key| key.value),
            _ => None,
        };
        if value.is_none() {
            self.fault(name.span(), format!("`{name}` has no keys for this part of the body"));
        }
        value
    }

    pub(super) fn key_time(&mut self, time: &Spanned<u32>, before_ms: Option<u32>, end_ms: u32) -> u32 {
        let time_ms = *time.get_ref();
        if let Some(before_ms) = before_ms.filter(|&before_ms| time_ms <= before_ms) {
            self.fault(time.span(), format!("this key must come later than the one before it, at {before_ms} ms"));
        } else if time_ms > end_ms {
            self.fault(time.span(), format!("this key comes after the entry's end, at {end_ms} ms"));
        }
        time_ms.min(end_ms)
    }

    /// Those not given follow from the keys, within the bounds that the given ones set.
    fn phases(&mut self, written: &Written, (first, last): (u32, u32), end_ms: u32) -> Phases {
        let phases = [
            ("ready", &written.ready, first),
            ("strokeStart", &written.stroke_start, first),
            ("stroke", &written.stroke, first.midpoint(last)),
            ("strokeEnd", &written.stroke_end, last),
            ("relax", &written.relax, end_ms.saturating_sub(RETRACTION_MS)),
        ];
        let mut points = [end_ms; 7];
        points[0] = 0;
        for (index, &(name, given, usual_ms)) in phases.iter().enumerate() {
            let earliest = points[index];
            if let Some(given) = given.as_ref().filter(|given| !(earliest..=end_ms).contains(given.get_ref())) {
                self.fault(
                    given.span(),
                    format!("`{name}` must be from {earliest} to {end_ms} ms, for the phases to be in order"),
                );
            }
            let next_given =
                phases[index..].iter().find_map(|(_, given, _)| given.as_ref()).map(|given| *given.get_ref());
            let wanted = given.as_ref().map_or(usual_ms, |given| *given.get_ref());
            points[index + 1] = wanted.min(next_given.unwrap_or(end_ms)).clamp(earliest, end_ms);
        }
        Phases::from_points(points)
    }
}

/// The times of the first and last key of the part that carries the movement: the arm, if it has keys.
fn main_span(form: &Form) -> (u32, u32) {
    let spans = [
        span(&form.arm),
        span(&form.other_arm),
        span(&form.head),
        span(&form.torso),
        span(&form.stance),
        span(&form.eyes),
        span(&form.face),
    ];
    spans.into_iter().flatten().next().unwrap_or_default()
}
