//! An image has only the mipmaps that the picture can show, and that never shows.

use std::sync::Arc;

use glam::{Vec2, Vec4};
use pml_characters::{Image, Material, Model, Texture};
use pml_messages::{Frame, View};
use pml_render::{Antialiasing, Look, Offscreen, Quality, Renderer};

use crate::studio::*;

const IMAGE_SIDE: u32 = 2048;

/// With columns of one texel, black and white in turn.
fn striped(texture: Option<Texture>) -> Model {
    let stripes = [[0, 0, 0, 255], [255; 4]].repeat((IMAGE_SIDE * IMAGE_SIDE / 2) as usize).concat();
    let mut model = square(Material { base_colour_texture: texture, ..unlit(Vec4::ONE) });
    model.images.push(Image::from_rgba(IMAGE_SIDE, IMAGE_SIDE, stripes).unwrap().into());
    model
}

fn rough() -> Renderer {
    Renderer::new(&GPU, Offscreen::FORMAT, Look { antialiasing: Antialiasing::Off, ..Quality::High.into() })
}

#[test]
fn a_large_image_is_whole_once_its_detail_can_be_seen() {
    let (mut renderer, far) = (rough(), frame([moved(striped(TEXTURE), 0.0, 0.0, 0.0)]));
    let first = shoot(&mut renderer, &far);
    assert_near(first.at(0.0, 0.0), [128; 3]);
    assert_eq!(renderer.model_bytes() < 1 << 20, GPU.is_software());

    let near = Frame { view: View { fov: 0.005, position: glam::Vec3::Z * 2.0, ..far.view }, ..far.clone() };
    let greys = shoot(&mut renderer, &near).pixels().filter(|pixel| (30..225).contains(&pixel[0])).count();
    assert_eq!(greys, 0);
    assert!(shoot(&mut renderer, &far) == first);
}

#[test]
fn a_palette_keeps_its_colours_from_afar() {
    let mut model = striped(TEXTURE.map(|texture| Texture { pixelated: false, ..texture }));
    let in_second_column = Vec2::splat(1.5 / IMAGE_SIDE as f32);
    Arc::make_mut(&mut model.geometry).vertices.iter_mut().for_each(|vertex| vertex.uv = [in_second_column; 2]);
    assert_near(shoot(&mut rough(), &frame([moved(model, 0.0, 0.0, 0.0)])).at(0.0, 0.0), WHITE);
}
