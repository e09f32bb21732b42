//! Lets lavapipe rasterise one part of a pass while it sets up the next.
//!
//! Left alone it sets up all of a pass's triangles on one thread, and only then wakes the rasterisers. Before it writes
//! a timestamp it hands them what it has, without waiting. Nobody reads these timestamps.

use crate::Gpu;

/// Fewer triangles than this are not worth waking the rasterisers for.
const TRIANGLES: u32 = 1200;
const MOST_IN_A_PASS: u32 = 32;

pub struct Nudges(wgpu::QuerySet);

/// Counts the triangles of one pass.
pub struct Nudger<'a> {
    queries: Option<&'a wgpu::QuerySet>,
    triangles: u32,
    written: u32,
}

impl Nudges {
    pub(crate) const FEATURE: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES;

    pub fn new(gpu: &Gpu) -> Option<Nudges> {
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("nudges"), ty: wgpu::QueryType::Timestamp, count: MOST_IN_A_PASS };
        let is_useful = gpu.is_lavapipe && gpu.device.features().contains(Nudges::FEATURE);
        is_useful.then(|| Nudges(gpu.device.create_query_set(&descriptor)))
    }
}

impl Nudger<'_> {
    pub fn new(nudges: Option<&Nudges>) -> Nudger<'_> {
        Nudger { queries: nudges.map(|nudges| &nudges.0), triangles: 0, written: 0 }
    }

    /// Goes before each draw.
    pub fn expect(&mut self, pass: &mut wgpu::RenderPass, triangles: u32) {
        if let Some(queries) = self.queries.filter(|_| self.triangles >= TRIANGLES && self.written < MOST_IN_A_PASS) {
            pass.write_timestamp(queries, self.written);
            (self.triangles, self.written) = (0, self.written + 1);
        }
        self.triangles = self.triangles.saturating_add(triangles);
    }
}
