//! The monitor's buttons and sliders.

use egui::{Button, Grid, RichText, Slider, Ui, vec2};
use pml_schema::Keyword;
use pml_schema::affect::{Decay, Tag, Temperament};

use super::Edit;

const TRAITS: [&str; 5] = ["openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism"];

/// A button for each basic tag.
pub(super) fn appraisals(ui: &mut Ui, intensity: &mut f64) -> Option<Edit> {
    let mut edit = None;
    ui.horizontal(|ui| {
        ui.label("intensity");
        ui.add(Slider::new(intensity, 0.05..=1.0).fixed_decimals(2));
        if ui.button("Reset").on_hover_text("Forget every emotion, and return to the default mood").clicked() {
            edit = Some(Edit::Reset);
        }
    });
    let width = (ui.available_width() - 8.0) / 3.0;
    // The longest name all but fills its third of the panel.
    ui.spacing_mut().button_padding.x = 1.0;
    Grid::new("tags").spacing(vec2(4.0, 3.0)).show(ui, |ui| {
        let rows = Tag::COUNT / 3;
        for row in 0..rows {
            for &tag in Tag::ALL[row..].iter().step_by(rows) {
                let button = Button::new(RichText::new(tag.as_str()).size(10.5)).min_size(vec2(width, 20.0));
                if ui.add(button).clicked() {
                    edit = Some(Edit::Appraise(tag, *intensity));
                }
            }
            ui.end_row();
        }
    });
    edit
}

pub(super) fn personality(ui: &mut Ui, before: Temperament) -> Option<Edit> {
    let mut it = before;
    ui.spacing_mut().slider_width = 210.0;
    for (value, name) in it.traits.iter_mut().zip(TRAITS) {
        slide(ui, value, -1.0..=1.0, name);
    }
    slide(ui, &mut it.influence, 0.0..=1.0, "influence on emotions");
    slide(ui, &mut it.max_baseline, 0.0..=1.0, "highest baseline");
    (it != before).then_some(Edit::Temperament(it))
}

pub(super) fn decay(ui: &mut Ui, before: Temperament) -> Option<Edit> {
    let mut it = before;
    ui.spacing_mut().slider_width = 210.0;
    ui.horizontal(|ui| {
        for &function in Decay::ALL {
            ui.radio_value(&mut it.decay, function, function.as_str());
        }
    });
    for (ms, most, name) in
        [(&mut it.decay_ms, 120.0, "a full emotion lasts"), (&mut it.mood_return_ms, 3600.0, "mood returns within")]
    {
        let mut seconds = f64::from(*ms) / 1000.0;
        let slider = Slider::new(&mut seconds, 1.0..=most).clamping(egui::SliderClamping::Edits);
        if ui.add(slider.logarithmic(true).max_decimals(0).suffix(" s").text(name)).changed() {
            *ms = (seconds * 1000.0).round() as u32;
        }
    }
    (it != before).then_some(Edit::Temperament(it))
}

/// Leaves alone a value that the user does not touch, however many decimals it has.
fn slide(ui: &mut Ui, value: &mut f64, range: std::ops::RangeInclusive<f64>, name: &str) {
    ui.add(Slider::new(value, range).clamping(egui::SliderClamping::Edits).fixed_decimals(2).text(name));
}
