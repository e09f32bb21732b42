//! `<clips src>`: every clip in a folder, as a gesture that is named after its file.

use pml_schema::{Name, limits};

use super::Definer;
use crate::catalog::{ANIMATION_BYTES, Actor};
use crate::report::{Fault, Result};

impl Definer<'_, '_> {
    pub(super) fn add_clip_folders(&mut self, actor: &mut Actor, folders: &[Name]) {
        let mut count = 0;
        for folder in folders {
            let names = self.files.list_models(folder).and_then(|names| {
                count += names.len();
                match names.len() {
                    0 => {
                        Err(Fault::new(folder.at, format_args!("`{folder}` holds no FBX, glTF, GLB, VRMA or BVH file")))
                    }
                    _ if count > limits::POSES => Err(Fault::new(
                        folder.at,
                        format_args!("`{folder}` is over the limit of {} files of clips", limits::POSES),
                    )),
                    _ => Ok(names),
                }
            });
            for name in self.report.check(names).unwrap_or_default() {
                if self.report.is_over_budget {
                    return;
                }
                let added = self.add_clip_file(actor, folder, &name);
                self.report.check(added);
            }
        }
    }

    fn add_clip_file(&mut self, actor: &mut Actor, folder: &Name, name: &str) -> Result<()> {
        let src = Name { text: format!("{}/{name}", folder.trim_end_matches(['/', '\\'])), at: folder.at };
        let file = self.files.find(&src)?;
        // It is not kept, since each file may hold a whole avatar beside its clip.
        let source = self.store.model(&file, src.at)?;
        let (clips, stem) = (&source.model.clips, name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        if clips.is_empty() {
            self.report.warn(Fault::new(src.at, format_args!("`{src}` has no clips, and is left out")));
        }
        actor.is_private |= file.is_private();
        for (index, clip) in clips.iter().enumerate() {
            let id = if clips.len() == 1 { stem.trim() } else { &clip.name };
            if actor.folder_clips.get(id).is_some_and(|known| known.animation.name.eq_ignore_ascii_case(id)) {
                let which =
                    if clips.len() == 1 || file.is_private() { "a clip".into() } else { format!("the clip `{id}`") };
                self.report
                    .warn(Fault::new(src.at, format_args!("{which} of `{src}` is left out, since its name is taken")));
                continue;
            }
            self.reserve(folder, 2 * ANIMATION_BYTES)?;
            let mut motion = actor.bind(&source, index, &src)?;
            motion.animation.name = id.into();
            // A cue finds a name that is written without these.
            let joined = id.replace([' ', '_', '-'], "");
            if actor.folder_clips.get(&joined).is_none() {
                actor.folder_clips.insert(&joined, motion.clone());
            }
            actor.folder_clips.insert(id, motion);
        }
        Ok(())
    }
}
