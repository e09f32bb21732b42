//! Fills egui's triangles on the processor, for pictures that must not need a graphics adapter.

use egui::epaint::{Primitive, Vertex};
use egui::{Color32, ColorImage, Context, LayerId, Painter, Pos2, RawInput, Rect, pos2, vec2};

/// The RGBA pixels of what `paint` paints on `paper`.
pub(crate) fn picture(size: [u32; 2], paper: Color32, paint: impl Fn(&Painter)) -> Vec<u8> {
    let context = Context::default();
    let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(size[0] as f32, size[1] as f32)));
    let input = RawInput { screen_rect, ..RawInput::default() };
    let mut output = context.run_ui(input, |ui| paint(&ui.ctx().layer_painter(LayerId::background())));
    output.textures_delta.clear();
    let atlas = context.fonts(|fonts| fonts.image());
    let mut canvas = Canvas { size, pixels: vec![paper.to_array(); size[0] as usize * size[1] as usize], atlas };
    for clipped in context.tessellate(output.shapes, 1.0) {
        let Primitive::Mesh(mesh) = clipped.primitive else { continue };
        mesh.indices.as_chunks().0.iter().for_each(|indices| canvas.fill(indices.map(|it| mesh.vertices[it as usize])));
    }
    canvas.pixels.into_flattened()
}

struct Canvas {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
    atlas: ColorImage,
}

impl Canvas {
    /// Edges are smooth already: egui fades them out over a pixel.
    fn fill(&mut self, corners: [Vertex; 3]) {
        let [a, b, c] = corners.map(|corner| corner.pos);
        let area =
            |from: Pos2, to: Pos2, point: Pos2| (to - from).x * (point - from).y - (to - from).y * (point - from).x;
        let (whole, bounds) = (area(a, b, c), Rect::from_points(&[a, b, c]));
        let [width, height] = self.size;
        let [atlas_width, atlas_height] = self.atlas.resolution();
        for y in bounds.top() as u32..(bounds.bottom().ceil() as u32).min(height) {
            for x in bounds.left() as u32..(bounds.right().ceil() as u32).min(width) {
                // A little off the pixel's centre, where two triangles often meet and would both be drawn.
                let point = pos2(x as f32 + 0.503, y as f32 + 0.507);
                let shares = [area(b, c, point), area(c, a, point), area(a, b, point)].map(|part| part / whole);
                if !shares.iter().all(|share| (0.0..=1.0).contains(share)) {
                    continue;
                }
                let mix = |value: &dyn Fn(&Vertex) -> f32| {
                    corners.iter().zip(shares).map(|(it, share)| value(it) * share).sum::<f32>()
                };
                let texel = |value: f32, side: usize| ((value * side as f32) as usize).min(side - 1);
                let texel =
                    self.atlas[(texel(mix(&|it| it.uv.x), atlas_width), texel(mix(&|it| it.uv.y), atlas_height))];
                let ink = |channel: usize| mix(&|it| f32::from(it.color[channel])) * f32::from(texel[channel]) / 255.0;
                let pixel = &mut self.pixels[(y * width + x) as usize];
                for (channel, value) in pixel.iter_mut().enumerate().take(3) {
                    *value = (ink(channel) + f32::from(*value) * (1.0 - ink(3) / 255.0)).round() as u8;
                }
            }
        }
    }
}
