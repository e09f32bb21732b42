//! Loads the files that documents name, within the memory budget. Files with the same bytes share one load for as long
//! as anything uses it, whichever clients name them.

mod identity;

use std::hash::BuildHasher;
use std::sync::Arc;

pub(crate) use identity::Content;
use identity::{Contents, Version};
use pml_assets::{FILE_BYTES, File, Footage};
use pml_budget::{Budget, OverBudget, Reservation, WeakCache};
use pml_characters::{Image, LoadError, Model};
use pml_gesticon::Gesticon;
use pml_messages::{Id, Samples, Sound, Video};
use pml_schema::{Source, Span};

use crate::catalog::Look;
use crate::report::{At, Fault, Result};

#[derive(Default)]
pub(crate) struct Store {
    pub budget: Budget,
    contents: Contents,
    models: WeakCache<Content, Look>,
    /// By the number of a PDF's page.
    images: WeakCache<(Content, u32), Image>,
    /// By whether they keep their stereo.
    sounds: WeakCache<(Content, bool), Channels>,
    /// These are played from their files, which are too large to hash.
    videos: WeakCache<Version, LoadedVideo>,
    gesticons: WeakCache<Content, Gesticon>,
    /// By object and size.
    canvases: WeakCache<(Id, usize), Reservation>,
    /// By the address of their text.
    sources: WeakCache<usize, (Source, Reservation)>,
}

/// A decoded sound file: one channel, or the left and the right.
pub(crate) struct Channels {
    pub channels: Vec<pml_assets::Samples>,
    /// Copies by the bits of their volume. Each keeps this one loaded, in which the next is looked up.
    amplified: WeakCache<u32, Channels>,
    _original: Option<Arc<Channels>>,
    held: Reservation,
}

#[derive(Debug)]
pub(crate) struct LoadedVideo {
    pub video: Video,
    pub first_frame: Arc<Image>,
    pub sound: Option<Sound>,
    pub dur_ms: u32,
    _held: Reservation,
}

impl Channels {
    pub fn at_volume(self: &Arc<Self>, volume: f32, budget: &Budget) -> std::result::Result<Arc<Self>, OverBudget> {
        if volume == 1.0 {
            return Ok(self.clone());
        }
        self.amplified.get_or_make(volume.to_bits(), || {
            let held = budget.reserve(self.held.bytes(), "the sound at this volume")?;
            let mut channels = self.channels.clone();
            channels.iter_mut().for_each(|channel| crate::speech::amplify(&mut channel.mono, volume));
            Ok(Arc::new(Channels { channels, amplified: WeakCache::default(), _original: Some(self.clone()), held }))
        })
    }

    /// The channel at `index`, without a copy.
    pub fn sound(self: &Arc<Self>, index: usize) -> Sound {
        struct Channel(Arc<Channels>, usize);
        impl AsRef<[f32]> for Channel {
            fn as_ref(&self) -> &[f32] {
                &self.0.channels[self.1].mono
            }
        }
        Sound { rate: self.channels[index].rate, samples: Samples::whole(Channel(self.clone(), index)) }
    }
}

impl Store {
    pub fn new(budget: Budget) -> Store {
        Store { budget, ..Store::default() }
    }

    pub fn model(&self, file: &File, at: Span) -> Result<Arc<Look>> {
        let (version, content) = self.identify(file, at)?;
        // The other files of a model may change while it does not, or lie outside another sender's roots.
        let find = |uri: &str| file.origin().find(uri, |_| None);
        let part_content = |uri: &str| Some(self.identify(&find(uri).ok()?, at).ok()?.1);
        let is_current = |look: &Look| look.parts.iter().all(|(uri, content)| part_content(uri) == *content);
        self.models.get_valid_or_make(content, is_current, || {
            let (bytes, mut held) = self.read(file, &version, at)?;
            let (mut parts, mut refusal) = (Vec::new(), None);
            let mut resolve = |uri: &str| {
                parts.push((uri.to_owned(), part_content(uri)));
                let part = find(uri).map_err(|cause| cause.to_string())?;
                let grown = held.grow(length(&part), "it");
                grown.map_err(|cause| refusal.insert(cause).to_string())?;
                part.read().map_err(|cause| cause.to_string())
            };
            let loaded = Model::load_within(&bytes, &mut resolve, &self.budget);
            // A texture that cannot be read is only left out, but not one that did not fit.
            let model = refusal.map_or(loaded, |cause| Err(cause.into())).map_err(|cause| {
                let message = cause.in_file(file.src(), file.path());
                match cause {
                    LoadError::OverBudget(_) => Fault::over_budget(at, message),
                    _ => Fault::in_file(file, at, message),
                }
            })?;
            let model = Arc::new(model);
            self.budget.charge(&model, model.clone_bytes(&self.budget), format_args!("`{}`", file.src())).at(at)?;
            let identity = self.contents.hasher.hash_one((content, &parts));
            Ok(Arc::new(Look::of_file(model, identity, parts)))
        })
    }

    /// An image, or that page of a PDF. `None` is its first.
    pub fn page(&self, file: &File, page: Option<u32>, at: Span) -> Result<Arc<Image>> {
        let ((version, content), is_pdf) = (self.identify(file, at)?, pml_assets::is_pdf(&file.start()));
        if page.is_some() && !is_pdf {
            return Err(Fault::new(at, format_args!("`{}` is no PDF, so it has no pages", file.src())));
        }
        let page = page.unwrap_or(1);
        self.images.get_or_make((content, page), || {
            let what = format!("the picture `{}`", file.src());
            let (bytes, _held) = match is_pdf {
                true => (file.read_page(page).map_err(|cause| unusable(at, cause))?, self.budget.empty()),
                false => self.read(file, &version, at)?,
            };
            let decoding = Image::reserve_decoding(&bytes, &self.budget, &what).at(at)?;
            let image = Image::decode(&bytes);
            drop(decoding);
            let image = image
                .map_err(|cause| Fault::in_file(file, at, format_args!("cannot load `{}`: {cause}", file.src())))?;
            image.charged(&self.budget, &what).at(at)
        })
    }

    /// For a file that is not shared.
    pub fn bytes(&self, file: &File, at: Span) -> Result<(Vec<u8>, Reservation)> {
        self.read(file, &version(file, at)?, at)
    }

    pub fn sound(&self, file: &File, keeps_stereo: bool, at: Span) -> Result<Arc<Channels>> {
        let (version, content) = self.identify(file, at)?;
        self.sounds.get_or_make((content, keeps_stereo), || {
            let mut held = self.budget.empty();
            let channels = file.read_channels(keeps_stereo, &mut held).map_err(|cause| unusable(at, cause))?;
            check_unchanged(file, &version, at)?;
            Ok(Arc::new(Channels { channels, amplified: WeakCache::default(), _original: None, held }))
        })
    }

    pub fn video(&self, file: &File, at: Span) -> Result<Arc<LoadedVideo>> {
        self.videos.get_or_make(version(file, at)?, || {
            let (what, mut held) = (format!("the video `{}`", file.src()), self.budget.empty());
            let Footage { video, first_frame, sound, dur_ms, .. } =
                file.read_video(&mut held).map_err(|cause| unusable(at, cause))?;
            let first_frame = first_frame.charged(&self.budget, &what).at(at)?;
            Ok(Arc::new(LoadedVideo { video, first_frame, sound, dur_ms, _held: held }))
        })
    }

    /// `parse` gets the file's bytes.
    pub fn gesticon(
        &self,
        file: &File,
        at: Span,
        parse: impl FnOnce(&[u8]) -> std::result::Result<Gesticon, Vec<Fault>>,
    ) -> std::result::Result<Arc<Gesticon>, Vec<Fault>> {
        /// The copy of the bundled entries.
        const BUNDLED_BYTES: usize = 1 << 20;
        let (_, content) = self.identify(file, at).map_err(|fault| vec![fault])?;
        self.gesticons.get_or_make(content, || {
            let mut held =
                self.budget.reserve(BUNDLED_BYTES, format_args!("`{}`", file.src())).at(at).map_err(|it| vec![it])?;
            let gesticon = Arc::new(parse(&read_text(file, &mut held, at).map_err(|fault| vec![fault])?)?);
            self.budget.attach(&gesticon, held);
            Ok(gesticon)
        })
    }

    /// The texture of an object's canvas, and the frames that are decoded ahead for it. It shows one picture at a time.
    pub fn canvas(&self, object: &Id, picture: &Image, is_video: bool, at: Span) -> Result<Arc<Reservation>> {
        let bytes = self.budget.graphics(picture.bytes() * if is_video { 8 } else { 1 });
        let reserve = || self.budget.reserve(bytes, format_args!("the picture on `{object}`")).map(Arc::new).at(at);
        self.canvases.get_or_make((object.clone(), bytes), reserve)
    }

    /// For a plan that keeps its text, and its actions as they were written. A file's documents share one text.
    pub fn source(&self, source: &Source) -> Result<Arc<(Source, Reservation)>> {
        self.sources.get_or_make(source.text().as_ptr().addr(), || {
            let held = self.budget.reserve(8 * source.text().len(), "the document").at(Span::default())?;
            Ok(Arc::new((source.clone(), held)))
        })
    }

    fn identify(&self, file: &File, at: Span) -> Result<(Version, Content)> {
        let version = version(file, at)?;
        if version.bytes > FILE_BYTES {
            return Err(Fault::new(
                at,
                pml_assets::Error::TooLarge { src: file.src().into(), limit_bytes: FILE_BYTES },
            ));
        }
        let content = self.contents.of(&version).map_err(|cause| unreadable(file, at, cause))?;
        Ok((version, content))
    }

    fn read(&self, file: &File, version: &Version, at: Span) -> Result<(Vec<u8>, Reservation)> {
        let held = self.budget.reserve(length(file), format_args!("the file `{}`", file.src())).at(at)?;
        let bytes = file.read().map_err(|cause| unusable(at, cause))?;
        check_unchanged(file, version, at)?;
        Ok((bytes, held))
    }
}

/// A file of gestures, rules, behaviours or scripts. `held` grows by what it takes once it is parsed.
pub(crate) fn read_text(file: &File, held: &mut Reservation, at: Span) -> Result<Vec<u8>> {
    const PARSED_BYTES_PER_BYTE: usize = 100;
    let bytes = file.read_authored().map_err(|cause| unusable(at, cause))?;
    // Here the path is known, which the command that converts the file needs.
    if let Err(fault) = pml_schema::text::decode(&bytes) {
        return Err(Fault::in_file(file, at, fault.in_file(&file.path().to_string_lossy())));
    }
    held.grow(bytes.len() * PARSED_BYTES_PER_BYTE, format_args!("`{}`", file.src())).at(at)?;
    Ok(bytes)
}

/// 0 for a file that will not be read.
fn length(file: &File) -> usize {
    file.path().metadata().ok().filter(|it| it.len() <= FILE_BYTES).map_or(0, |it| it.len() as usize)
}

fn version(file: &File, at: Span) -> Result<Version> {
    Version::of(file.path()).map_err(|cause| unreadable(file, at, cause))
}

/// Or what was loaded would be shared under the hash of other bytes.
fn check_unchanged(file: &File, before: &Version, at: Span) -> Result<()> {
    if version(file, at)? != *before {
        return Err(Fault::new(at, format_args!("`{}` was being written while it was read", file.src())));
    }
    Ok(())
}

fn unreadable(file: &File, at: Span, cause: std::io::Error) -> Fault {
    Fault::new(at, pml_assets::Error::Unreadable { src: file.src().into(), cause })
}

fn unusable(at: Span, cause: pml_assets::Error) -> Fault {
    if matches!(cause, pml_assets::Error::OverBudget(_)) {
        Fault::over_budget(at, cause)
    } else {
        Fault::new(at, cause)
    }
}
