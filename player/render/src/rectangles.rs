//! Parts of a picture, for a shader that begins with `rectangles.wgsl` to cover.

use glam::{UVec2, Vec4};

use crate::{Gpu, gpu::DynamicBuffer};

pub struct Rectangles {
    /// Left, top, right and bottom in clip space.
    sides: Vec<Vec4>,
    stream: DynamicBuffer,
}

impl Rectangles {
    pub fn new(gpu: &Gpu) -> Rectangles {
        Rectangles { sides: Vec::new(), stream: DynamicBuffer::new(gpu, wgpu::BufferUsages::VERTEX) }
    }

    /// Takes each as two corners in a picture of this `size`, and returns the corners of them all if there are any.
    pub fn set(&mut self, gpu: &Gpu, rectangles: impl Iterator<Item = [UVec2; 2]>, size: UVec2) -> Option<[UVec2; 2]> {
        self.sides.clear();
        let within = rectangles.map(|corners| corners.map(|corner| corner.min(size)));
        let bounds = within.filter(|[low, high]| low.cmplt(*high).all()).inspect(|corners| {
            let [low, high] = corners.map(|corner| corner.as_vec2() / size.as_vec2() * 2.0 - 1.0);
            self.sides.push(Vec4::new(low.x, -low.y, high.x, -high.y));
        });
        let bounds = bounds.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        self.stream.write(gpu, bytemuck::cast_slice(&self.sides), 0);
        bounds
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.stream.buffer.slice(..));
        pass.draw(0..6, 0..self.sides.len() as u32);
    }
}
