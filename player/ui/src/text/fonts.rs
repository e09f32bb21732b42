//! The bundled face, and the system's fonts for the scripts that it lacks.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock, OnceLock};

use egui::epaint::text::{FallbackRequest, FontInsert};
use egui::{Context, FontData, FontDefinitions, FontFamily};
use skrifa::MetadataProvider;

use super::missing;

static SYSTEM: LazyLock<System> = LazyLock::new(System::list);

struct System {
    database: fontdb::Database,
    /// The plainest first.
    faces: Vec<Face>,
}

struct Face {
    id: fontdb::ID,
    /// The characters that it has outlines for, in order.
    coverage: OnceLock<Vec<RangeInclusive<u32>>>,
}

/// Lists the system's fonts, which otherwise happens when a character is first missed. It may take a second.
pub fn list_system_fonts() {
    LazyLock::force(&SYSTEM);
}

/// Whether one of the system's fonts can draw `character`.
pub fn system_has_glyph(character: char) -> bool {
    SYSTEM.face_with(character).is_some()
}

/// Puts a theme's font, if there is one, before the bundled one.
pub(crate) fn set_font(context: &Context, own: Option<&Arc<Vec<u8>>>) {
    let mut fonts = FontDefinitions::default();
    let inter = FontData::from_static(include_bytes!("../../fonts/Inter-Medium.otf"));
    for (name, data) in
        [("Inter", inter)].into_iter().chain(own.map(|bytes| ("theme", FontData::from_blob(bytes.clone(), 0))))
    {
        fonts.font_data.insert(name.into(), data.into());
        fonts.families.entry(FontFamily::Proportional).or_default().insert(0, name.into());
    }
    context.set_fonts(fonts);
}

pub(crate) fn install(context: &Context, own: Option<&Arc<Vec<u8>>>) {
    set_font(context, own);
    context.add_font_provider(Arc::new(|request: &FallbackRequest| {
        let character = request.cluster.chars().next()?;
        let font = SYSTEM.find(character);
        if font.is_none() {
            missing::warn(character);
        }
        font
    }));
}

impl System {
    fn list() -> System {
        let mut database = fontdb::Database::new();
        database.load_system_fonts();
        // Apple's LastResort claims every character, and draws a box for each.
        let mut faces: Vec<_> = database.faces().filter(|face| !face.post_script_name.contains("LastResort")).collect();
        faces.sort_by_key(|face| {
            let name = face.post_script_name.as_str();
            let is_odd =
                face.style != fontdb::Style::Normal || face.stretch != fontdb::Stretch::Normal || face.monospaced;
            let is_fancy = ["Serif", "Math", "Nastaliq", "Unifont"].iter().any(|word| name.contains(word));
            (is_odd, is_fancy, face.weight.0.abs_diff(440), !name.contains("Sans"), name)
        });
        let faces = faces.into_iter().map(|face| Face { id: face.id, coverage: OnceLock::new() }).collect();
        System { database, faces }
    }

    fn face_with(&self, character: char) -> Option<&Face> {
        self.faces.iter().find(|face| {
            let read = || self.database.with_face_data(face.id, coverage).flatten().unwrap_or_default();
            let (ranges, code) = (face.coverage.get_or_init(read), u32::from(character));
            ranges.get(ranges.partition_point(|range| *range.end() < code)).is_some_and(|range| range.contains(&code))
        })
    }

    fn find(&self, character: char) -> Option<FontInsert> {
        let face = self.face_with(character)?;
        let copy = |bytes: &[u8], index| FontData::from_blob(Arc::new(bytes.to_vec()), index);
        let data = self.database.with_face_data(face.id, copy)?;
        Some(FontInsert::new(&format!("system {}", face.id), data, Vec::new()))
    }
}

fn coverage(bytes: &[u8], index: u32) -> Option<Vec<RangeInclusive<u32>>> {
    let font = skrifa::FontRef::from_index(bytes, index).ok()?;
    font.outline_glyphs().format()?;
    // The outlines of a colour font's characters are empty.
    if [b"COLR", b"CBDT", b"sbix"].into_iter().any(|tag| font.table_data(skrifa::Tag::new(tag)).is_some()) {
        return None;
    }
    let mut ranges: Vec<RangeInclusive<u32>> = Vec::new();
    for (code, _) in font.charmap().mappings().filter(|(_, glyph)| *glyph != skrifa::GlyphId::NOTDEF) {
        match ranges.last_mut() {
            Some(last) if last.end().saturating_add(1) == code => *last = *last.start()..=code,
            _ => ranges.push(code..=code),
        }
    }
    Some(ranges)
}
