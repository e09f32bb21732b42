//! The bundled characters, embedded in the program.

use std::sync::Arc;

use pml_motion::{Habit, Style};

use crate::{Complexion, Image, LoadError, Model};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Ada,
    Ben,
    Mei,
    Rosa,
    Omar,
    Lily,
    Sam,
}

impl Member {
    pub const ALL: [Member; 7] =
        [Member::Ada, Member::Ben, Member::Mei, Member::Rosa, Member::Omar, Member::Lily, Member::Sam];
    pub const ADULTS: [Member; 5] = [Member::Ada, Member::Ben, Member::Mei, Member::Rosa, Member::Omar];

    pub fn name(self) -> &'static str {
        match self {
            Member::Ada => "Ada",
            Member::Ben => "Ben",
            Member::Mei => "Mei",
            Member::Rosa => "Rosa",
            Member::Omar => "Omar",
            Member::Lily => "Lily",
            Member::Sam => "Sam",
        }
    }

    /// The member of this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Member> {
        Self::ALL.into_iter().find(|member| member.name().eq_ignore_ascii_case(name))
    }

    /// The model as a file.
    pub fn glb(self) -> &'static [u8] {
        self.files().0
    }

    fn files(self) -> (&'static [u8], &'static [(&'static str, &'static [u8])]) {
        match self {
            Member::Ada => (pml_cast_ada::MODEL, pml_cast_ada::COMPLEXIONS),
            Member::Ben => (pml_cast_ben::MODEL, pml_cast_ben::COMPLEXIONS),
            Member::Mei => (pml_cast_mei::MODEL, pml_cast_mei::COMPLEXIONS),
            Member::Rosa => (pml_cast_rosa::MODEL, pml_cast_rosa::COMPLEXIONS),
            Member::Omar => (pml_cast_omar::MODEL, pml_cast_omar::COMPLEXIONS),
            Member::Lily => (pml_cast_lily::MODEL, pml_cast_lily::COMPLEXIONS),
            Member::Sam => (pml_cast_sam::MODEL, pml_cast_sam::COMPLEXIONS),
        }
    }

    /// Ada is open and even. Ben stands wide, with fewer and larger gestures. Mei is quick, compact and left-handed.
    /// Rosa and Omar stoop a little and take their time, and the children are quick and stand on both legs.
    fn style(self) -> Style {
        const FRIENDLY: Style = Style { resting_smile: 0.18, ..Style::USUAL };
        match self {
            Member::Ada => Style { stance: Habit::NARROW, head_motion: 1.1, gesture_size: 0.93, ..FRIENDLY },
            Member::Ben => Style {
                stance: Habit::WIDE,
                restlessness: 0.9,
                pace: 0.92,
                head_motion: 1.08,
                gesture_size: 1.1,
                gesture_rate: 0.88,
                both_hands: 0.5,
                left_hand: 0.2,
                ..FRIENDLY
            },
            Member::Mei => Style {
                stance: Habit::NARROW,
                restlessness: 1.0,
                pace: 1.08,
                head_motion: 1.2,
                gesture_size: 0.87,
                gesture_rate: 1.15,
                both_hands: 0.6,
                left_hand: 0.7,
                ..FRIENDLY
            },
            Member::Rosa => Style {
                stance: Habit { width: 1.0, weight: 0.7, ..Habit::NARROW.stooped(7.0) },
                restlessness: 0.9,
                pace: 0.86,
                gesture_size: 0.9,
                gesture_rate: 0.95,
                both_hands: 0.6,
                ..FRIENDLY
            },
            Member::Omar => Style {
                stance: Habit { width: 2.5, weight: 0.65, ..Habit::WIDE.stooped(10.0) },
                restlessness: 0.94,
                pace: 0.86,
                gesture_rate: 0.85,
                both_hands: 0.35,
                left_hand: 0.15,
                ..FRIENDLY
            },
            Member::Lily => Style {
                stance: Habit { weight: 0.6, ..Habit::NARROW },
                restlessness: 0.88,
                pace: 1.08,
                head_motion: 1.15,
                both_hands: 0.7,
                ..FRIENDLY
            },
            Member::Sam => Style {
                stance: Habit { weight: 0.65, ..FRIENDLY.stance },
                restlessness: 0.95,
                pace: 1.1,
                head_motion: 1.05,
                ..FRIENDLY
            },
        }
    }

    /// Loads the model and its complexions. Each call does so anew: keep the result.
    pub fn load(self) -> Result<(Model, Vec<Complexion>), LoadError> {
        let (model, complexions) = self.files();
        let mut model = Model::load_bundled(model)?;
        Arc::make_mut(&mut model.armature).style = self.style();
        let material = model.find_material("face").ok_or_else(|| LoadError::invalid(self.name(), "it has no face"))?;
        let decode = |&(name, bytes): &(&str, &[u8])| {
            let image = Image::packed(bytes).map_err(|e| LoadError::invalid(format!("the complexion {name}"), e))?;
            Ok::<_, LoadError>(Complexion {
                name: name.into(),
                materials: vec![material],
                uv: 0,
                image: Arc::new(image),
            })
        };
        Ok((model, complexions.iter().map(decode).collect::<Result<_, _>>()?))
    }
}
