//! `<character>` and what it holds, but for poses.

use std::sync::Arc;

use pml_assets::{File, Src};
use pml_characters::Complexion;
use pml_characters::cast::Member;
use pml_gesticon::{Gesticon, Source};
use pml_messages::{Figure, HabitFile, Habits, Liveliness};
use pml_motion::{Animation, Expression};
use pml_schema::{
    CharacterDefinition, ComplexionDefinition, Definition, DefinitionKind, LivelinessDefinition, Name, VisemeOverride,
};
use pml_speech::Speaker;

use super::{Definer, files};
use crate::catalog::{ANIMATION_BYTES, Actor, Dyes};
use crate::report::{Fault, Result};
use crate::speech;
use crate::store::read_text;

/// What the stage and the minds keep of a character, whatever its model.
const CHARACTER_BYTES: usize = 128 << 10;

/// The member of the cast whose model a definition names.
pub(super) fn bundled_member(Definition { id, kind }: &Definition) -> Option<Member> {
    let DefinitionKind::Character(character) = kind else { return None };
    match character.src.as_ref().map(|src| Src::parse(src)) {
        Some(Src::Builtin(name)) => Member::from_name(name),
        Some(_) => None,
        None => Member::from_name(id),
    }
}

impl Definer<'_, '_> {
    pub(super) fn character(&mut self, id: &Name, it: &CharacterDefinition) -> Result<(Actor, Figure)> {
        let ((look, file), bundled) = match &it.src {
            Some(src) => {
                let bundled = if let Src::Builtin(name) = Src::parse(src) { Speaker::named(name) } else { None };
                (self.files.look(src)?, bundled)
            }
            None if Speaker::named(id).is_some() => ((files::builtin(id)?, None), Speaker::named(id)),
            None => {
                let fault = Fault::new(id.at, format_args!("`{id}` needs a `src`"));
                return Err(
                    fault.with_help("name a glTF, GLB, VRM or FBX file, or one of the cast, such as builtin:ada")
                );
            }
        };
        let words = it.pronunciations.iter().map(|it| 128 + it.word.len() + it.respelling.len());
        self.reserve(
            id,
            CHARACTER_BYTES + words.sum::<usize>() + 512 * it.liveliness.as_ref().map_or(0, |it| it.sensors.len()),
        )?;
        let voice = self.voices.define(it, bundled.unwrap_or_default(), self.report);
        let mut actor = self.actor(id, look, voice, it.poses.len() + it.visemes.len())?;
        actor.is_private = file.as_ref().is_some_and(File::is_private);
        actor.look = self.mapped(id, &actor, it)?;
        let look = &actor.look;
        if let Some(src) = &it.src {
            files::warn(look, look.shortcomings(), file.as_ref(), src, self.report);
        }
        if look.model.geometry.vertices.is_empty() && !look.model.clips.is_empty() {
            let fault = Fault::new(id.at, format_args!("the model of `{id}` has motion but nothing to draw"));
            self.report.warn(fault.with_help("to play it, name it in the `src` of a character's `<multiPoses>`"));
        }
        let liveliness = it.liveliness.as_ref().map(|it| self.liveliness(&mut actor, it)).unwrap_or_default();
        self.add_clip_folders(&mut actor, &it.clip_folders);
        self.add_poses(&mut actor, &it.poses);
        self.add_idle_lists(&mut actor, &it.idle_lists);
        for definition in &it.complexions {
            let complexion = self.complexion(&actor, definition);
            if let Some(complexion) = self.report.check(complexion) {
                actor.complexions.insert(&definition.id, Arc::new(complexion));
            }
        }
        let viseme_overrides = it.visemes.iter().filter_map(|it| self.report.check(viseme(&actor, it))).collect();
        let dye = |(name, colour): &(Name, [u8; 3])| Some((self.report.check(material(&actor, name))?, *colour));
        let dyes: Dyes = it.dyes.iter().filter_map(dye).collect();
        let model = actor.look.dyed(dyes, id, &self.store.budget)?;
        let affect = it.liveliness.as_ref().and_then(|it| it.amounts.affect).unwrap_or(1.0);
        let own_rules = it.liveliness.as_ref().and_then(|it| it.display_rules.as_ref()).and_then(|src| {
            let file = self.report.check(self.files.find(src))?;
            let bytes = self.report.check(read_text(&file, &mut self.held, src.at))?;
            let (rules, errors) = crate::affect::display_rules(src, &bytes, &actor);
            self.report.errors_in(&file, src, errors);
            rules
        });
        let display_rules = own_rules.unwrap_or_else(|| pml_gesticon::display_rules().clone());
        let habits = it.liveliness.as_ref().map(|it| self.habits(it)).unwrap_or_default();
        Ok((actor, Figure { model, viseme_overrides, liveliness, affect, display_rules, habits }))
    }

    fn complexion(&self, actor: &Actor, it: &ComplexionDefinition) -> Result<Complexion> {
        let wanted = it.material.clone().unwrap_or_else(|| Name { text: "face".into(), at: it.id.at });
        Ok(Complexion {
            name: it.id.text.clone(),
            materials: vec![material(actor, &wanted)?],
            uv: 0,
            image: self.files.image(&it.src)?,
        })
    }

    fn habits(&mut self, it: &LivelinessDefinition) -> Habits {
        let [repertoire, scripts] = [&it.repertoire, &it.scripts].map(|src| {
            let src = src.as_ref()?;
            let file = self.report.check(self.files.find(src))?;
            let bytes = self.report.check(read_text(&file, &mut self.held, src.at))?;
            Some(HabitFile { name: src.to_string(), bytes: bytes.into(), is_private: file.is_private() })
        });
        Habits { roam: it.amounts.roam.unwrap_or(0.0), repertoire, scripts, sensors: it.sensors.clone() }
    }

    fn liveliness(&mut self, actor: &mut Actor, it: &LivelinessDefinition) -> Liveliness {
        if let Some(src) = &it.gesticon {
            let result = self.add_gesticon(actor, src);
            self.report.check(result);
        }
        let (amounts, usual) = (it.amounts, Liveliness::default());
        Liveliness {
            blink: amounts.blink.unwrap_or(usual.blink),
            breathe: amounts.breathe.unwrap_or(usual.breathe),
            idle: amounts.idle.unwrap_or(usual.idle),
            gaze: amounts.gaze.unwrap_or(usual.gaze),
            variation: amounts.variation.unwrap_or(usual.variation),
            expressiveness: amounts.expressiveness.unwrap_or(usual.expressiveness),
            tempo: amounts.tempo.unwrap_or(usual.tempo),
        }
    }

    /// Extends the bundled gesticon by a file, and binds the clips that its entries name.
    fn add_gesticon(&mut self, actor: &mut Actor, src: &Name) -> Result<()> {
        let file = self.files.find(src)?;
        actor.is_private |= file.is_private();
        let parse = |bytes: &[u8]| {
            let gesticon = Gesticon::bundled().extended_from_bytes(src, bytes);
            gesticon
                .map_err(|errors| file.disclose(errors).into_iter().map(|error| Fault::new(src.at, error)).collect())
        };
        let gesticon = match self.store.gesticon(&file, src.at, parse) {
            Ok(gesticon) => gesticon,
            Err(faults) => {
                faults.into_iter().for_each(|fault| self.report.error(fault));
                return Ok(());
            }
        };
        let mut faults = Vec::new();
        for entry in gesticon.entries() {
            let Source::Clip(clip) = &entry.source else { continue };
            self.reserve(src, ANIMATION_BYTES)?;
            match self.clip(actor, &Name { text: clip.clone(), at: src.at }, Some(file.origin())) {
                Ok(clip) => {
                    let (name, role) = ((*entry.name).into(), entry.role());
                    actor
                        .poses
                        .insert(&entry.name, Animation { name, role, track: entry.track, ..clip.animation }.into());
                }
                Err(fault) => faults.push(fault),
            }
        }
        for fault in Fault::disclosed(Some(&file), src, faults) {
            self.report.error(fault);
        }
        actor.own_gesticon = Some(gesticon);
        Ok(())
    }
}

fn material(actor: &Actor, name: &Name) -> Result<usize> {
    let model = &actor.look.model;
    model.find_material(name).ok_or_else(|| {
        let message = format!("the model of `{}` has no material `{name}`", actor.id);
        actor.unknown(name, message, model.materials.iter().map(|it| it.name.as_str()).filter(|it| !it.is_empty()))
    })
}

fn viseme(actor: &Actor, it: &VisemeOverride) -> Result<(String, Arc<Expression>)> {
    let phoneme = speech::phoneme_id(&it.phoneme)?;
    let mut shape = Expression::default();
    shape.add(&super::poses::expression(actor, &it.pose)?, it.intensity.unwrap_or(1.0));
    Ok((phoneme.into(), Arc::new(shape)))
}
