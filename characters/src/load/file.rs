//! Opens a .gltf or .glb: its JSON, its buffers and their views.
//!
//! The loader reads `gltf::json` and checks each index where it uses it, because the crate's higher layer panics on
//! some damaged files and refuses the extensions that are handled here.

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
};

use base64::Engine;
use gltf::json::{self, Index};
use pml_budget::{Budget, Reservation};
use serde_json::Value;

use super::{compression, container, declared, extensions, limits, loose_json, unity_materials};
use crate::LoadError;

/// Reads a file that the model names, by its percent-decoded relative path.
pub type Resolve<'a> = dyn FnMut(&str) -> Result<Vec<u8>, String> + 'a;

pub struct File<'a> {
    pub root: json::Root,
    /// The same document untyped, for extensions and extras.
    pub raw: Value,
    buffers: Vec<Cow<'a, [u8]>>,
    /// For each buffer view, its decompressed bytes if it was compressed.
    decompressed: Vec<Option<Vec<u8>>>,
    /// How many numbers the accessors have yielded so far.
    pub numbers_read: Cell<u64>,
    /// Then its images are known to be sound, and stay packed.
    pub is_bundled: bool,
    pub warnings: Vec<String>,
    pub budget: Budget,
    /// For all that is needed only until the model is made.
    working: RefCell<Reservation>,
}

impl<'a> File<'a> {
    pub fn open(bytes: &'a [u8], resolve: &mut Resolve, budget: &Budget) -> Result<Self, LoadError> {
        let (text, binary) = container::open(bytes)?;
        // The text is parsed twice over, and the shortest value takes as much as any other.
        let values = text.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
        let working = budget.reserve(4 * text.len() + 512 * values, "it")?;
        Self::of_json(loose_json::read(&text)?, binary, Vec::new(), working, resolve, budget)
    }

    /// `working` is what has been reserved for `raw` and `binary`.
    pub fn of_json(
        mut raw: Value,
        mut binary: Option<Cow<'a, [u8]>>,
        mut warnings: Vec<String>,
        mut working: Reservation,
        resolve: &mut Resolve,
        budget: &Budget,
    ) -> Result<Self, LoadError> {
        extensions::check(&raw, &mut warnings)?;
        loose_json::forgive(&mut raw);
        declared::check(&raw)?;
        working.grow(declared::unpacked_bytes(&raw), "it")?;
        unity_materials::upgrade(&mut raw);
        let root: json::Root = serde_path_to_error::deserialize(&raw)
            .map_err(|e| LoadError::invalid(format!("`{}` in the model's JSON", e.path()), e.inner()))?;

        let mut total = 0;
        let mut buffers = Vec::new();
        for (index, buffer) in root.buffers.iter().enumerate() {
            // It holds, for other readers, what is decompressed here.
            if compression::extension(&raw["buffers"][index]).is_some_and(|it| it["fallback"] == true) {
                buffers.push(Cow::default());
                continue;
            }
            let data = match &buffer.uri {
                Some(uri) => Cow::Owned(read_uri(uri, resolve)?),
                // After the first, a buffer without a URI only stands for decompressed data.
                None => binary.take().unwrap_or_default(),
            };
            if let Some(uri) = buffer.uri.as_ref().filter(|_| data.len() as u64 + 3 < buffer.byte_length.0) {
                let reason = format!("it is cut short, with {} of {} bytes", data.len(), buffer.byte_length.0);
                let name = if uri.starts_with("data:") { "an embedded buffer" } else { uri };
                return Err(LoadError::invalid(name, reason));
            }
            total += data.len() as u64;
            limits::BUFFER_BYTES.check(total)?;
            buffers.push(data);
        }
        let mut decompressed = Vec::new();
        for index in 0..root.buffer_views.len() {
            let data = compression::decompress(&raw["bufferViews"][index], index, &buffers)?;
            decompressed.push(data);
        }
        let (budget, working) = (budget.clone(), RefCell::new(working));
        let numbers_read = Cell::new(0);
        let mut file =
            Self { root, raw, buffers, decompressed, numbers_read, is_bundled: false, warnings, budget, working };
        file.decode_draco()?;
        Ok(file)
    }

    /// Adds a buffer view of decompressed bytes.
    pub(super) fn add_view(&mut self, data: Vec<u8>) -> Result<Index<json::buffer::View>, LoadError> {
        self.reserve(2 * data.len() + 1024)?;
        let view = json::buffer::View {
            buffer: Index::new(0),
            byte_length: data.len().into(),
            byte_offset: None,
            byte_stride: None,
            name: None,
            target: None,
            extensions: None,
            extras: None,
        };
        self.decompressed.push(Some(data));
        Ok(self.root.push(view))
    }

    /// Reserves `bytes` more until the model is made.
    pub fn reserve(&self, bytes: usize) -> Result<(), LoadError> {
        Ok(self.working.borrow_mut().grow(bytes, "it")?)
    }

    /// A buffer view's bytes, and its stride if it states one.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>), LoadError> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        if let Some(data) = &self.decompressed[index.value()] {
            return Ok((data, stride));
        }
        let offset = view.byte_offset.map_or(0, |offset| offset.0);
        let data = self.buffers.get(view.buffer.value()).and_then(|buffer| slice(buffer, offset, view.byte_length.0));
        let outside = || LoadError::invalid(format!("buffer view {index}"), "it lies outside its buffer");
        Ok((data.ok_or_else(outside)?, stride))
    }
}

/// The item that `index` refers to; `kind` names it in the error.
pub fn item<'a, T>(items: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, LoadError> {
    items.get(index.value()).ok_or_else(|| LoadError::invalid(format!("{kind} {index}"), "it is used but missing"))
}

pub fn slice(data: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    data.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

pub(crate) fn read_uri(uri: &str, resolve: &mut Resolve) -> Result<Vec<u8>, LoadError> {
    if let Some(rest) = uri.strip_prefix("data:") {
        let damaged = |reason: String| LoadError::invalid("a data URI", reason);
        let (header, data) = rest.split_once(',').ok_or_else(|| damaged("it has no comma".into()))?;
        if !header.ends_with(";base64") {
            return Ok(percent_encoding::percent_decode_str(data).collect());
        }
        let unpadded = data.trim_end_matches('=');
        return base64::engine::general_purpose::STANDARD_NO_PAD.decode(unpadded).map_err(|e| damaged(e.to_string()));
    }
    let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    resolve(&path).map_err(|reason| LoadError::External { uri: path.into_owned(), reason })
}
