//! Where a camera must stand to show its subjects. It goes by their size at rest and by their journeys, so that it
//! does not sway with them.

use glam::{Quat, Vec3, vec3};
use pml_messages::{Shot, View};
use pml_motion::Side;
use pml_timeline::Whereabouts;

use super::Thing;

/// The vertical field of view of an automatic shot, in degrees: a portrait lens, which flatters faces.
pub(super) const PORTRAIT_FOV: f32 = 24.0;

/// A following camera lags by this long, so it aims at where one who walks will be.
const LEAD_MS: f64 = 550.0;
/// The view of the whole stage also makes room for where they will be after this long.
const FORESIGHT_MS: f64 = 1500.0;

/// The share of an adult's height that the head takes, with its hair.
const HEAD: f32 = 0.14;

/// Of someone who stands before an object, in metres.
const EYE_HEIGHT: f32 = 1.6;

/// What must be in the picture of one thing: an upright box, in world space.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    /// The middle of its base.
    foot: Vec3,
    height: f32,
    half_width: f32,
    /// The share of the height that the head takes, if that is more than an adult's.
    head: f32,
    /// The share of the height at which a bust ends, or 0.
    bottom: f32,
    has_hands: bool,
    facing: Quat,
    pub is_character: bool,
    /// For a character that does anything but stand.
    astir: Option<Astir>,
}

#[derive(Clone, Copy)]
struct Astir {
    /// Crown, hips and feet: a moment from now, and a little later.
    outlines: [[Vec3; 3]; 2],
    is_under_way: bool,
}

impl Astir {
    fn of(thing: &Thing, now_ms: f64) -> Option<Astir> {
        let course = thing.course.as_ref().filter(|course| course.may_travel(now_ms))?;
        let body = &thing.actor()?.figure.model.armature.rig.as_ref()?.body;
        // What a `transform` will do is not foreseen, since it may be a cut.
        let foresee = |ahead_ms: f64| course.at(course.end_of_travel(now_ms, now_ms + ahead_ms));
        let (soon, later) = (foresee(LEAD_MS), foresee(FORESIGHT_MS));
        let moves = |at: &Whereabouts| at.carriage.is_some_and(|carriage| carriage.name != "turn");
        let is_under_way = [(0.0, &thing.placement), (LEAD_MS, &soon), (FORESIGHT_MS, &later)]
            .into_iter()
            .any(|(ahead_ms, at)| moves(at) && course.is_under_way(now_ms + ahead_ms));
        let outlines = [soon.outline(body), later.outline(body)];
        (is_under_way || moves(&thing.placement)).then_some(Astir { outlines, is_under_way })
    }
}

impl Subject {
    pub fn of(thing: &Thing, now_ms: f64) -> Subject {
        let is_carried = thing.placement.carriage.is_some();
        let placement = if is_carried { &thing.placement.ground } else { &thing.placement.now };
        let is_character = thing.actor().is_some_and(|actor| actor.is_character);
        let (foot, height, half_width, is_character) = match thing.figure().map(|figure| &figure.model) {
            Some(model) => match &model.armature.rig {
                Some(rig) => (Vec3::ZERO, rig.body.height(), 0.33 * rig.body.height(), is_character),
                None => {
                    let (low, high) = model.bounds;
                    (low.midpoint(high).with_y(low.y), high.y - low.y, (high - low).with_y(0.0).length() / 2.0, false)
                }
            },
            None => return Subject::point(placement.translation),
        };
        let scale = placement.scale.abs();
        let rig = thing.actor().and_then(|actor| actor.figure.model.armature.rig.as_ref());
        Subject {
            foot: placement.to_affine().transform_point3(foot),
            height: (height * scale.y).max(0.01),
            half_width: (half_width * scale.x.max(scale.z)).max(0.01),
            head: rig.map_or(HEAD, |rig| (2.0 * rig.body.shape.head_radii.y / height).clamp(HEAD, 0.7)),
            bottom: rig.map_or(0.0, |rig| rig.body.bottom / height),
            has_hands: rig.is_some_and(|rig| Side::BOTH.into_iter().any(|side| rig.node(side.hand()).is_some())),
            facing: thing.placement.front,
            is_character,
            astir: Astir::of(thing, now_ms),
        }
    }

    pub fn point(point: Vec3) -> Subject {
        Subject {
            foot: point - Vec3::Y * 0.25,
            height: 0.5,
            half_width: 0.25,
            head: HEAD,
            bottom: 0.0,
            has_hands: false,
            facing: Quat::IDENTITY,
            is_character: false,
            astir: None,
        }
    }

    /// Where a camera that stands elsewhere aims.
    pub fn middle(&self) -> Vec3 {
        match self.astir {
            Some(astir) => self.at_share(astir.outlines[0], 0.8),
            None => self.foot + Vec3::Y * self.height * if self.is_character { 0.8 } else { 0.5 },
        }
    }

    /// Where the point is that would be at `share` of the height in one who stood.
    fn at_share(&self, [crown, hips, feet]: [Vec3; 3], share: f32) -> Vec3 {
        let waist = (1.0 - crown.distance(hips) / self.height).clamp(0.1, 0.9);
        if share > waist { hips.lerp(crown, (share - waist) / (1.0 - waist)) } else { feet.lerp(hips, share / waist) }
    }

    /// From 0 to 1 for one who lies.
    fn flatness(&self) -> f32 {
        self.astir.map_or(0.0, |Astir { outlines: [[crown, hips, _], _], .. }| {
            1.0 - (crown - hips).normalize_or(Vec3::Y).y.abs()
        })
    }

    /// The lowest and highest corner of what `crop` shows, in the space that `turn` takes the world to.
    fn extent(&self, crop: Crop, turn: Quat) -> (Vec3, Vec3) {
        let (true, Some(Astir { outlines, is_under_way })) = (self.is_character, self.astir) else {
            let Crop(from, to, width) = if self.is_character {
                crop.above(self.bottom, self.has_hands).for_head(self.head)
            } else {
                Crop::WHOLE
            };
            let (foot, depth) = (turn * self.foot, if self.is_character { 0.0 } else { 0.5 * self.half_width });
            let corner =
                |side: f32, share: f32| foot + vec3(side * width * self.half_width, share * self.height, side * depth);
            return (corner(-1.0, from), corner(1.0, to));
        };
        // Left to itself, the view shows all of one who moves or is on the floor, and the knees of one who sits.
        let is_free = crop == Crop::TALKING;
        let is_low = outlines[0][1].y - self.foot.y < 0.2 * self.height || self.flatness() > 0.5;
        let Crop(from, to, width) = match crop {
            _ if is_free && (is_under_way || is_low) => Crop::WHOLE,
            Crop(_, to, width) if is_free => Crop(0.25, to, width),
            Crop(from, to, width) if is_under_way => Crop(from - 0.02, to + 0.02, width),
            crop => crop,
        }
        .above(self.bottom, self.has_hands)
        .for_head(self.head);
        let shown = &outlines[..if is_free { 2 } else { 1 }];
        let points =
            shown.iter().flat_map(|it| [from, from.max(0.53), to].map(|share| turn * self.at_share(*it, share)));
        let (mut low, high) =
            points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), it| (low.min(it), high.max(it)));
        if from < 0.0 {
            low.y = self.foot.y + from * self.height;
        }
        let flatness = self.flatness();
        let margin =
            vec3(1.0 - 0.6 * flatness, flatness * if from < 0.0 { 0.6 } else { 1.2 }, 0.0) * width * self.half_width;
        (low - margin, high + margin)
    }

    /// The height from which it is best seen. One who lies is seen from above, by a camera `distance` metres away.
    fn eye_level(&self, distance: f32) -> f32 {
        match self.astir {
            Some(astir) if self.is_character => {
                self.at_share(astir.outlines[0], 0.91).y + 0.55 * distance * self.flatness()
            }
            _ if self.is_character => self.foot.y + 0.91 * self.height,
            // A low object is seen from a little above, and a high one, such as a screen, squarely.
            _ => (self.foot.y + 1.2 * self.height).min(self.middle().y.max(EYE_HEIGHT)),
        }
    }
}

/// The part of a person that a picture shows: from and to which share of the height, and which share of the width.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Crop(f32, f32, f32);

impl Crop {
    const WHOLE: Crop = Crop(-0.07, 1.09, 1.1);
    /// From the thighs up: all that hands do, with a face large enough to read.
    pub(crate) const TALKING: Crop = Crop(0.43, 1.06, 0.9);

    /// Narrowed for a bust that ends at this share of the height, so that its edge is just out of the picture. Hands
    /// keep their room.
    fn above(self, bottom: f32, has_hands: bool) -> Crop {
        if has_hands && bottom > 0.0 {
            return Crop(self.0.max((bottom + 0.02).min(Crop::of(Shot::Bust).0)), self.1, self.2);
        }
        let Crop(chin, crown, width) = Crop::of(Shot::CloseUp);
        let from = (bottom + 0.02).min(chin);
        if bottom <= 0.0 || from <= self.0 {
            self
        } else {
            Crop(from, crown + 0.09 * (chin - from), width + 1.7 * (chin - from))
        }
    }

    /// Widened for a head that takes this share of the height.
    fn for_head(self, head: f32) -> Crop {
        Crop(self.0.min(self.0 - (head - HEAD) * 1.3 * self.0), self.1, self.2.max(0.22 * head / HEAD))
    }

    pub fn of(shot: Shot) -> Crop {
        match shot {
            Shot::CloseUp => Crop(0.812, 1.025, 0.22),
            Shot::Bust => Crop(0.64, 1.04, 0.5),
            Shot::Waist => Crop(0.52, 1.05, 0.75),
            Shot::Full | Shot::Group => Crop::WHOLE,
        }
    }
}

/// A lone subject is shown from its front, and several from the audience. `fov` is in degrees.
pub(super) fn frame(
    subjects: impl Iterator<Item = Subject> + Clone,
    crop: Crop,
    from_front: bool,
    fov: f32,
    aspect: f32,
) -> Option<View> {
    let first = subjects.clone().next()?;
    let front = first.facing * Vec3::Z;
    let turn = if from_front { Quat::from_rotation_y(front.x.atan2(front.z)) } else { Quat::IDENTITY };
    let (mut low, mut high) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    for subject in subjects.clone() {
        let (least, most) = subject.extent(crop, turn.inverse());
        (low, high) = (low.min(least), high.max(most));
    }
    let half_height = ((high.y - low.y) / 2.0).max((high.x - low.x) / (2.0 * aspect.max(0.1)));
    let distance = half_height / (fov.to_radians() / 2.0).tan();
    // Spare height goes mostly below, since heads belong near the top of a picture.
    let spare = 2.0 * half_height - (high.y - low.y);
    let below = (0.8 * spare).min((low.y - first.foot.y + 0.1 * first.height).max(0.5 * spare));
    let look_at = vec3(low.x.midpoint(high.x), low.y - below + half_height, high.z);
    let tallest = subjects.filter(|it| it.is_character && first.astir.is_some()).map(|it| it.eye_level(distance));
    // From about eye level, no one looks up or down at the viewer.
    let eye_level = tallest.fold(first.eye_level(distance), f32::max);
    let position = vec3(look_at.x, look_at.y + 0.8 * (eye_level - look_at.y), look_at.z + distance);
    Some(View { position: turn * position, look_at: turn * look_at, fov: fov.to_radians() })
}
